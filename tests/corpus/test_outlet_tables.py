import polars as pl
import pytest

from mediastorm import InputError
from mediastorm.corpus.outlet_matching import describe_outlets
from mediastorm.corpus.outlet_tables import read_outlet_tables
from mediastorm.settings import Reading

LABELS = "source,label\ndailybeacon,0\nherald,2\nrumours,-1\n"
DETAILS = (
    "source,display_name,website,labels.factuality\ndailybeacon,The Daily Beacon,https://www.beacon.example/,1.0\n"
)
LOCAL = (
    "name,state,website,domain,owner,medium,source\n"
    "Daily Beacon,TN,,,,College Newspapers,lists.example\n"
    "Town Crier,Ohio,http://crier.example/index.html,crier.example,Bell,Newspapers,lists.example\n"
    "Town Crier,VT,http://vtcrier.example,vtcrier.example,Bell,Newspapers,lists.example\n"
    "Vale Crier,IN,http://crier.example,crier.example,Bell,Newspapers,lists.example\n"
    "Parish News,ME,https://social.example/parish,social.example,,Newspapers,lists.example\n"
)


@pytest.fixture
def described(tmp_path):
    def describe(outlets, *tables, **reading):
        files = [tmp_path / f"{number}.csv" for number in range(len(tables))]
        for file, table in zip(files, tables, strict=True):
            file.write_text(table, encoding="utf-8")
        found = describe_outlets(pl.DataFrame({"outlet": outlets}), read_outlet_tables(files, Reading(**reading)))
        return found.rows(named=True)

    return describe


def test_an_outlet_matches_by_name_domain_or_alias_and_keeps_other_columns(described):
    table = "Outlet,Domain,Other names,Scope,Reliability,Type\n"
    table += "The Sun-Post,sun.example,SP | old.example,National,mixed,tv\n"
    *found, other = described(["sun-post", "sunpost", "sun.example", "sp", "old.example", "moon"], table)
    assert [(row["type"], row["input_type"], row["state"]) for row in found] == [("national mixed", "tv", None)] * 5
    assert (other["matched"], other["scope"]) == (False, None)


def test_a_table_of_names_takes_its_domains_from_another(described):
    beacon, herald, rumours = described(["beacon.example", "herald", "rumours"], LOCAL, DETAILS, LABELS)
    assert (beacon["type"], beacon["state"]) == ("national reliable", None)  # the label, and not its namesake's state
    assert (herald["reliability"], rumours["reliability"], rumours["scope"]) == ("mixed", None, "national")


def test_what_is_doubtful_stays_unknown(described):
    shared, single, *unmatched = described(
        ["crier.example", "vtcrier.example", "town crier", "social.example", "lists.example"], LOCAL
    )
    assert (shared["scope"], shared["owner"], shared["state"]) == ("local", "Bell", None)
    assert single["state"] == "VT"
    assert not any(row["matched"] for row in unmatched)


def test_a_stated_value_beats_an_implied_one_and_then_the_first_table_wins(described):
    ratings = "source,bias,factual_reporting\nvtcrier.example,neutral,low\n"
    own = ["outlet,scope,owner\nvtcrier.example,national,First\n", "outlet,owner\nvtcrier.example,Second\n"]
    [row] = described(["vtcrier.example"], ratings, *own, LOCAL)
    assert (row["type"], row["leaning"], row["owner"]) == ("national unreliable", "center", "First")


def test_a_state_alone_implies_no_scope_and_same_outlet_applies(described):
    [row] = described(["new"], "outlet,state\nOld,Bayern\n", same_outlet=("old=new",))
    assert (row["scope"], row["state"]) == (None, "Bayern")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("paper,scope\nA,local\n", "column named outlet"),
        ("outlet,scope\n", "found no outlets"),
        ("outlet,scope\nA,global\n", 'scope cannot be "global"'),
        ("outlet,scope,owner\nA,local,X\nB,local,X,extra\nC,local,X\n", "row 3"),
    ],
)
def test_a_bad_table_is_named_with_its_fault(described, table, message):
    with pytest.raises(InputError, match=f"0.csv: .*{message}"):
        described(["a"], table)


def test_the_published_tables_load_as_they_are(data):
    listing = read_outlet_tables(sorted((data / "outlets").glob("*.csv")), Reading())
    outlets = ["news.yahoo.com", "yahoonews", "atmoreadvance", "9news.com", "heraldsun.com", "facebook.com"]
    assert describe_outlets(pl.DataFrame({"outlet": outlets}), listing)["type", "state"].rows() == [
        *[("national reliable", None)] * 2,
        *(("local", "AL"), ("local", "CO"), ("local", "NC"), (None, None)),
    ]


NELA = "source,label\nthenewyorktimes,0\ndailybeacon,1\nthecrier,2\n"  # the first name is read as a host


@pytest.mark.parametrize(
    ("outlets", "others", "expected"),
    [
        (["dailybeacon.co.uk", "thecrier.com"], [], ["unreliable", "mixed"]),
        (["dailybeacon.co.uk", "dailybeacon.com"], [], [None, None]),
        (["crier.ng", "the-crier.com", "dailybeacon.blogs.example"], [], [None, None, None]),
        (["thecrier.com"], ["name,domain\nVale Crier,thecrier.com\n"], [None]),
        (["beacon.example", "dailybeacon.com"], ["name,domain\ndailybeacon,beacon.example\n"], ["unreliable", None]),
    ],
)
def test_a_bare_name_matches_the_one_host_that_spells_it(described, outlets, others, expected):
    assert [row["reliability"] for row in described(outlets, NELA, *others)] == expected
