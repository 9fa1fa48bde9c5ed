"""The rules for what is a storm. To add one, subclass `Rule`, list it here, and add its name to the setting `rule`."""

from mediastorm.storms.rules.paper import PaperRule
from mediastorm.storms.rules.rule import Rule
from mediastorm.storms.rules.surge import SurgeRule

RULES: dict[str, Rule] = {"surge": SurgeRule(), "paper": PaperRule()}
