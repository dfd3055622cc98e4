"""`price`, against stand-ins and saved lists."""

import datetime
import json

import pytest

from harness import wait_for
from harness.price_lists import (
    PriceLists,
    aws_capacity_block,
    aws_offer_file,
    aws_product,
    aws_reply,
    azure_row,
)

HPC = ("price", "aws", "hpc6id.32xlarge", "--region", "eu-north-1")
P4D = [
    aws_capacity_block("p4d.24xlarge", 96, "us-east-1"),
    aws_product("p4d.24xlarge", 37.1886, 96, "us-east-1", operatingSystem="Windows"),
    aws_product("p4d.24xlarge", 34.7726, 96, "us-east-1", tenancy="Dedicated"),
    aws_product("p4d.24xlarge", 32.7726, 96, "us-east-1"),
    aws_product("p4d.24xlarge", 44.2926, 96, "us-east-1", preInstalledSw="SQL Std"),
    aws_product("p4d.24xlarge", 32.7, 96, "us-east-1", capacitystatus="UnusedCapacityReservation"),
    aws_product("p4de.24xlarge", 40.9657, 96, "us-east-1"),
]
F4S = [
    azure_row("F4s_v2", 0.386, product=" Windows"),
    azure_row("F4s_v2", 0.201, "DevTestConsumption", product=" Windows"),
    azure_row("F4s_v2", 1915, "Reservation"),
    azure_row("F4s_v2", 1040, "Reservation"),
    azure_row("F4s_v2", 0.12159, meter=" Spot", product=" Windows"),
    azure_row("F4s_v2", 0.044333, meter=" Spot"),
    azure_row("F4s_v2", 0.141, meter=" Low Priority", product=" Windows"),
    azure_row("F4s_v2", 0.034, meter=" Low Priority"),
    azure_row("F4s_v2", 0.39, product=" Cloud Services"),
    azure_row("F4s_v2", 0),
    azure_row("F4s_v2", 0.202),
    azure_row("F4s_v2", 0.169, region="eastus"),
]


@pytest.fixture(autouse=True)
def lists(budgettop):
    with PriceLists() as served:
        served.aws = [
            aws_capacity_block("hpc6id.32xlarge", 64),
            aws_product("hpc6id.32xlarge", 6.0352, 64),
        ]
        served.azure = F4S
        yield served.aim(budgettop)


def azure(budgettop, lists, *args, status=0):
    where = ("--region", "francecentral", "--endpoint", lists.url)
    return budgettop("price", "azure", *args, *where, "--json", status=status)


def test_aws_is_signed_and_paged(budgettop, lists):
    price = budgettop(*HPC, "--json", env={"AWS_SESSION_TOKEN": "temporary"}, status=0).json()
    assert (price["hourly"], price["vcpus"], price["currency"]) == ("6.0352", 64, "USD")
    assert [request["X-Amz-Security-Token"] for request in lists.requests] == ["temporary"] * 2


def test_a_wrong_key_is_refused_without_showing_the_token(budgettop):
    keys = {"AWS_SECRET_ACCESS_KEY": "wrong", "AWS_SESSION_TOKEN": "temporary"}
    refusal = budgettop(*HPC, env=keys, status=1).stderr
    assert "InvalidSignatureException" in refusal and "temporary" not in refusal


def test_china_has_its_own_service_and_currency(budgettop, lists):
    lists.aws = [aws_product("c5.large", 0.493, 2, "cn-north-1", "CNY")]
    lists.signing_region = "cn-northwest-1"
    shown = budgettop("price", "aws", "c5.large", env={"AWS_REGION": "cn-north-1"}, status=0)
    assert "0.493 CNY an hour" in shown.stdout and "$" not in shown.stdout


def test_throttling_is_waited_out(budgettop, lists):
    lists.faults = [(400, {"__type": "ThrottlingException"}), (503, {})]
    assert "6.0352 USD" in budgettop(*HPC, status=0).stdout
    lists.faults = [(429, {}, [("Retry-After", 1)])]
    result = azure(budgettop, lists, "F4s_v2")
    assert result.json()["hourly"] == "0.202" and result.seconds >= 1


def test_a_refusal_is_not_tried_again(budgettop, lists):
    lists.faults = [(400, {"__type": "AccessDeniedException", "Message": "not allowed"})]
    assert "AccessDeniedException: not allowed" in budgettop(*HPC, status=1).stderr
    assert len(lists.requests) == 1


def test_the_cache_lasts_a_day_and_shows_its_date(budgettop, lists):
    budgettop(*HPC, status=0)
    lists.aws = [aws_product("hpc6id.32xlarge", 7, 64)]
    (path,) = budgettop.home().glob(".cache/**/*.json")
    entry = json.loads(path.read_text())
    shown = budgettop(*HPC, status=0).stdout
    assert "6.0352" in shown
    assert f"{datetime.date.fromtimestamp(entry['fetched_at'])} (cached)" in shown
    assert "7.00 USD" in budgettop(*HPC, "--refresh", status=0).stdout

    path.write_text(json.dumps({**entry, "fetched_at": entry["fetched_at"] - 86400}))
    lists.faults = [(403, {})]
    assert "it was 6.0352 USD" in budgettop(*HPC, status=1).stderr
    assert "7.00 USD" in budgettop(*HPC, status=0).stdout


def test_without_keys_the_aws_command_is_asked(budgettop, lists):
    no_keys = {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}
    assert "aws command cannot be run" in budgettop(*HPC, env=no_keys, status=1).stderr

    command = budgettop.write("bin/aws", "#!/bin/sh\necho 'no credentials' >&2\nexit 253\n")
    command.chmod(0o755)
    assert "no credentials" in budgettop(*HPC, env=no_keys, status=1).stderr

    budgettop.write("reply.json", json.dumps(aws_reply(lists.aws)))
    command.write_text('#!/bin/sh\nprintf "%s\\n" "$@" >words\nexec /bin/cat reply.json\n')
    assert "6.0352 USD" in budgettop(*HPC, env=no_keys, status=0).stdout
    words = (budgettop.folder / "words").read_text().splitlines()
    assert words[:4] == ["pricing", "get-products", "--region", "us-east-1"]
    filters = json.loads(words[words.index("--filters") + 1])
    assert {"Type": "TERM_MATCH", "Field": "regionCode", "Value": "eu-north-1"} in filters
    assert not lists.requests


@pytest.mark.parametrize(
    "saved",
    [aws_offer_file(P4D), aws_reply(P4D), {"PriceList": P4D}, P4D[3]],
    ids=["offer file", "reply", "decoded reply", "one element"],
)
def test_the_plain_instance_is_found_in_a_file(budgettop, saved):
    budgettop.write("saved.json", json.dumps(saved, indent=2))
    price = budgettop("price", "aws", "p4d.24xlarge", "--from", "saved.json", "--json", status=0)
    assert (price.json()["hourly"], price.json()["region"]) == ("32.7726", "us-east-1")


def one_after_another(documents):
    return "\n".join(json.dumps(document) for document in documents)


def azure_page(rows, link=None):
    return {"Items": rows, "NextPageLink": link, "Count": len(rows)}


NEXT = "https://prices.example.invalid/?$skip=1000"
AZURE_PAGES = [azure_page(F4S[:11], NEXT), azure_page(F4S[11:])]
AWS_PAGES = [{**aws_reply(P4D[:4]), "NextToken": "more"}, aws_reply(P4D[4:])]
FROM_A_PIPE = {
    "azure": (("F4s_v2", "--region", "francecentral"), "0.202"),
    "aws": (("p4d.24xlarge",), "32.7726"),
}


@pytest.mark.parametrize(
    "provider, documents, lacks_pages",
    [
        ("azure", [F4S], False),
        ("azure", [F4S[10]], False),
        ("azure", F4S, False),
        ("azure", [F4S[:4], F4S[4:]], False),
        ("azure", [[F4S[:4], F4S[4:]]], False),
        ("azure", AZURE_PAGES, False),
        ("azure", [AZURE_PAGES], False),
        ("azure", [azure_page(F4S, "")], False),
        ("azure", AZURE_PAGES[:1], True),
        ("azure", [{"items": F4S, "nextPageLink": NEXT}], True),
        ("azure", [AZURE_PAGES[0], azure_page([], NEXT)], True),
        ("azure", [[AZURE_PAGES[0], azure_page([], NEXT)]], True),
        ("aws", [P4D], False),
        ("aws", P4D, False),
        ("aws", [aws_reply(P4D)["PriceList"]], False),
        ("aws", aws_reply(P4D)["PriceList"], False),
        ("aws", AWS_PAGES, False),
        ("aws", [AWS_PAGES], False),
        ("aws", AWS_PAGES[:1], True),
        ("aws", [AWS_PAGES[:1]], True),
    ],
)
def test_a_reply_is_read_however_it_was_saved(budgettop, provider, documents, lacks_pages):
    asked, hourly = FROM_A_PIPE[provider]
    saved = one_after_another(documents)
    result = budgettop("price", provider, *asked, "--from", "-", "--json", stdin=saved, status=0)
    assert (result.json()["hourly"], len(result.json()["warnings"])) == (hourly, lacks_pages)
    assert ("pages are missing" in result.stderr) == lacks_pages


@pytest.mark.parametrize(
    "saved, cause",
    [
        (one_after_another([AZURE_PAGES[0], {"Error": {"Code": "429"}}]), "no Azure price list"),
        (one_after_another(AZURE_PAGES)[:-9], "cut short"),
        (one_after_another(AZURE_PAGES) + "<html>", "what follows the JSON is an HTML"),
        (json.dumps(azure_page(F4S[:2], NEXT)), "pages are missing"),
        ("[1, 2]", "no Azure price list"),
        ("[]", "no row for it"),
    ],
    ids=["error page", "cut", "html", "not on this page", "numbers", "empty"],
)
def test_a_damaged_reply_is_refused(budgettop, saved, cause):
    result = budgettop("price", "azure", "F4s_v2", "--from", "-", stdin=saved, status=1)
    assert cause in result.stderr


def utc(**from_now):
    moment = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(**from_now)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def test_only_an_azure_row_that_is_in_effect_is_a_price(budgettop, lists):
    ended = {**azure_row("F4s_v2", 0.3), "effectiveEndDate": utc(minutes=-5)}
    coming = {**azure_row("F4s_v2", 0.1), "effectiveStartDate": utc(hours=2)}
    lists.azure = [ended, coming]
    refusal = azure(budgettop, lists, "F4s_v2", status=1).stderr
    assert f"0.30 USD in francecentral (ended on {ended['effectiveEndDate'][:10]})" in refusal
    assert "0.10 USD in francecentral (not in effect until" in refusal
    lists.azure = [ended, {**azure_row("F4s_v2", 0.2), "effectiveEndDate": utc(hours=2)}, coming]
    asked = ("price", "azure", "F4s_v2", "--region", "francecentral", "--endpoint", lists.url)
    for zone in "EAST-13", "WEST+11":
        assert "0.20 USD" in budgettop(*asked, "--refresh", env={"TZ": zone}, status=0).stdout


def test_a_moment_with_an_offset_is_the_same_moment(budgettop):
    """PowerShell saves dates in the local zone."""
    east = datetime.timezone(datetime.timedelta(hours=9))
    just_ended = (datetime.datetime.now(east) - datetime.timedelta(minutes=5)).isoformat()
    rows = [
        {**azure_row("F4s_v2", 0.3), "effectiveEndDate": just_ended},
        {**azure_row("F4s_v2", 0.2), "effectiveStartDate": "2018-10-31T17:00:00-07:00"},
    ]
    asked = ("price", "azure", "F4s_v2", "--from", "-", "--json")
    price = budgettop(*asked, stdin=json.dumps(rows), status=0).json()
    assert (price["hourly"], price["effective"]) == ("0.20", "2018-11-01")


def test_the_cache_ends_with_the_price(budgettop, lists):
    change = utc(seconds=5)
    lists.azure = [
        {**azure_row("F4s_v2", 0.2), "effectiveEndDate": change},
        {**azure_row("F4s_v2", 0.1), "effectiveStartDate": change},
    ]
    azure(budgettop, lists, "F4s_v2")
    wait_for(lambda: azure(budgettop, lists, "F4s_v2").json()["hourly"] == "0.10", "the new price")
    assert utc() >= change and azure(budgettop, lists, "F4s_v2").json()["cached"]


def test_an_offer_file_is_streamed(budgettop):
    offer = aws_offer_file(P4D)
    padding = {"note": "x" * 4000}
    offer["terms"]["Reserved"].update({f"SKU{number}": padding for number in range(20000)})
    budgettop.write("offer.json", json.dumps(offer))
    shown = budgettop("price", "aws", "p4d.24xlarge", "--from", "offer.json", memory_mb=70)
    assert "32.7726 USD" in shown.stdout


@pytest.mark.parametrize(
    "products, expected",
    [
        (P4D[:2], ["no on-demand", "0.00 USD in us-east-1 (CapacityBlock)", "(Windows)"]),
        ([aws_product("p4d.24xlarge", 0, 96)], ["no on-demand", "0.00 USD"]),
        (P4D[-1:], ["no row for it"]),
        ([P4D[3], aws_product("p4d.24xlarge", 34.7, 96)], ["several", "32.7726", "34.70"]),
    ],
)
def test_no_price_or_several_is_an_error_that_lists_them(budgettop, products, expected):
    saved = json.dumps(aws_reply(products))
    result = budgettop("price", "aws", "p4d.24xlarge", "--from", "-", stdin=saved, status=1)
    assert result.stdout == "" and all(part in result.stderr for part in expected), result.stderr


def test_an_old_element_names_its_region_by_place(budgettop):
    old = json.dumps(aws_product("m5.large", 0.096, 2, "", location="US East (N. Virginia)"))
    asked = ("price", "aws", "m5.large", "--from", "-", "--region")
    assert "0.096 USD" in budgettop(*asked, "us-east-1", stdin=old, status=0).stdout
    assert "found 0.096 USD in us-east-1" in budgettop(*asked, "eu-west-2", stdin=old).stderr


def test_azure_is_paged_to_the_linux_price(budgettop, lists):
    price = azure(budgettop, lists, "Standard_F4s_v2").json()
    assert (price["hourly"], price["vcpus"], len(lists.requests)) == ("0.202", None, 3)
    assert azure(budgettop, lists, "F4s v2", "--spot").json()["hourly"] == "0.044333"


def test_azure_pages_stay_on_one_server(budgettop, lists):
    with PriceLists() as other:
        lists.faults = [(200, {"Items": [], "NextPageLink": f"{other.url}/api/retail/prices"})]
        assert "another server" in azure(budgettop, lists, "F4s_v2", status=1).stderr
        assert not other.requests


@pytest.mark.parametrize(
    "args, status, cause",
    [
        (("aws", "m5.large"), 2, "give --region"),
        (("gcp", "n2"), 2, "aws or azure"),
        (("aws", "m5' or 'a", "--region", "us-east-1"), 2, "not the name"),
        (("aws", "m5.large", "--region", "us-east-1", "--spot"), 1, "no spot prices"),
        (("aws", "m5.large", "--from", "-"), 1, "no AWS price list"),
        (("azure", "F4s_v2", "--from", "-"), 1, "no Azure price list"),
    ],
)
def test_refusals_name_their_cause(budgettop, lists, args, status, cause):
    assert cause in budgettop("price", *args, stdin="{}", status=status).stderr
    assert not lists.requests
