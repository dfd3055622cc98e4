"""Stand-ins for AWS's Price List and Azure's Retail Prices, on a loopback port."""

import hashlib
import hmac
import http.server
import json
import re
import threading
import urllib.parse

ACCESS_KEY = "AKIDSTANDIN"
SECRET_KEY = "stand-in/secret+key"


def aws_product(instance, price, vcpus, region="eu-north-1", currency="USD", **attributes):
    """One element of PriceList, decoded."""
    attributes = {
        "instanceType": instance,
        "vcpu": str(vcpus),
        "regionCode": region,
        "locationType": "AWS Region",
        "operatingSystem": "Linux",
        "tenancy": "Shared",
        "preInstalledSw": "NA",
        "capacitystatus": "Used",
        "marketoption": "OnDemand",
        "operation": "RunInstances",
        **attributes,
    }
    sku = hashlib.sha256(repr((attributes, price)).encode()).hexdigest()[:16].upper()

    def term(code, amount):
        dimension = {"unit": "Hrs", "pricePerUnit": {currency: f"{amount:.10f}"}}
        return {
            f"{sku}.{code}": {
                "sku": sku,
                "effectiveDate": "2026-07-01T00:00:00Z",
                "priceDimensions": {f"{sku}.{code}.6YS6EN2CT7": dimension},
            }
        }

    return {
        "product": {"productFamily": "Compute Instance", "attributes": attributes, "sku": sku},
        "serviceCode": "AmazonEC2",
        "terms": {"OnDemand": term("JRTCKXETXF", price), "Reserved": term("4NA7Y", price * 0.6)},
    }


def aws_capacity_block(instance, vcpus, region="eu-north-1"):
    block = {"marketoption": "CapacityBlock", "operation": "RunInstances:CB"}
    return aws_product(instance, 0, vcpus, region, **block)


def aws_reply(products):
    return {"FormatVersion": "aws_v1", "PriceList": [json.dumps(item) for item in products]}


def aws_offer_file(products):
    by_sku = {item["product"]["sku"]: item for item in products}
    return {
        "offerCode": "AmazonEC2",
        "products": {sku: item["product"] for sku, item in by_sku.items()},
        "terms": {
            kind: {sku: item["terms"][kind] for sku, item in by_sku.items()}
            for kind in ("OnDemand", "Reserved")
        },
    }


def azure_row(size, price, kind="Consumption", meter="", product="", region="francecentral"):
    name = size.replace("_", " ") + meter
    return {
        "currencyCode": "USD",
        "retailPrice": price,
        "unitPrice": price,
        "armRegionName": region,
        "effectiveStartDate": "2018-11-01T00:00:00Z",
        "meterName": name,
        "skuName": name,
        "productName": "Virtual Machines Some Series" + product,
        "serviceName": "Virtual Machines",
        "unitOfMeasure": "1 Hour",
        "type": kind,
        "armSkuName": "Standard_" + size,
    }


def _signature_problem(request, body, region):
    """Signature Version 4, worked out from the request as it arrived."""
    header = re.fullmatch(
        r"AWS4-HMAC-SHA256 Credential=([^/]+)/([^,]+), ?SignedHeaders=([^,]+), ?Signature=(\w+)",
        request.headers.get("Authorization", ""),
    )
    if not header or header[1] != ACCESS_KEY:
        return "The security token included in the request is invalid."
    moment = request.headers["X-Amz-Date"]
    scope = f"{moment[:8]}/{region}/pricing/aws4_request"
    names = header[3].split(";")
    needed = {"host"} | {key.lower() for key in request.headers if key.lower().startswith("x-amz-")}
    if header[2] != scope or not needed <= set(names):
        return "Credential should be scoped correctly, and cover every x-amz header."
    lines = "".join(f"{name}:{request.headers[name].strip()}\n" for name in sorted(names))
    canonical = f"POST\n{request.path}\n\n{lines}\n{header[3]}\n{hashlib.sha256(body).hexdigest()}"
    signed = (
        f"AWS4-HMAC-SHA256\n{moment}\n{scope}\n{hashlib.sha256(canonical.encode()).hexdigest()}"
    )
    key = f"AWS4{SECRET_KEY}".encode()
    for part in [*scope.split("/"), signed]:
        key = hmac.digest(key, part.encode(), "sha256")
    if key.hex() != header[4]:
        return f"The request signature does not match.\nThe canonical string was {canonical}"
    return None


class _Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _send(self, status, document, headers=()):
        body = json.dumps(document).encode()
        self.send_response(status)
        for name, value in [("Content-Length", len(body)), *headers]:
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        lists = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        lists.requests.append(self.headers)
        if lists.faults:
            return self._send(*lists.faults.pop(0))
        problem = _signature_problem(self, body, lists.signing_region)
        if problem:
            return self._send(400, {"__type": "InvalidSignatureException", "message": problem})
        asked = json.loads(body)
        if (self.headers["X-Amz-Target"], self.headers["Content-Type"], asked["ServiceCode"]) != (
            "AWSPriceListService.GetProducts",
            "application/x-amz-json-1.1",
            "AmazonEC2",
        ):
            return self._send(400, {"__type": "UnknownOperationException"})
        found = [
            item
            for item in lists.aws
            if all(
                item["product"]["attributes"].get(term["Field"]) == term["Value"]
                for term in asked["Filters"]
            )
        ]
        page = int(asked.get("NextToken", "page=0").removeprefix("page="))
        more = {"NextToken": f"page={page + 1}"} if page + 1 < len(found) else {}
        self._send(200, {**aws_reply(found[page:][:1]), **more})

    def do_GET(self):
        lists = self.server
        lists.requests.append(self.headers)
        if lists.faults:
            return self._send(*lists.faults.pop(0))
        url = urllib.parse.urlsplit(self.path)
        if url.path != "/api/retail/prices":
            return self._send(404, {})
        query = dict(urllib.parse.parse_qsl(url.query))
        terms = re.findall(r"(\w+) eq '([^']*)'", query["$filter"])
        found = [row for row in lists.azure if all(row[key] == value for key, value in terms)]
        skip = int(query.get("$skip", 0))
        link = f"{lists.url}{url.path}?$filter={query['$filter']}&$skip={skip + 4}"
        more = link if skip + 4 < len(found) else None
        self._send(200, {"Items": found[skip:][:4], "NextPageLink": more})


class PriceLists(http.server.ThreadingHTTPServer):
    """Serves `aws` one product a page and `azure` four rows a page, after any `faults`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.aws, self.azure, self.faults, self.requests = [], [], [], []
        self.signing_region = "us-east-1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def aim(self, budgettop):
        """Points the program here, and hides any aws command that this machine has."""
        budgettop.env.update(
            AWS_ENDPOINT_URL_PRICING=self.url,
            AWS_ACCESS_KEY_ID=ACCESS_KEY,
            AWS_SECRET_ACCESS_KEY=SECRET_KEY,
            PATH=budgettop.folder / "bin",
        )
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
