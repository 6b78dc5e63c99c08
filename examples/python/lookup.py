"""Enriches 100 addresses at DealMachine, 16 at a time: python lookup.py [MOCK_URL]"""

import logging
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import requests

from holdoff import HoldoffAdapter, outcome

if len(sys.argv) > 1:
    base_url, key = sys.argv[1], "mock"
elif key := os.environ.get("DEALMACHINE_API_KEY", ""):
    base_url = "https://api.v2.dealmachine.com"
else:
    sys.exit("Give the mock's URL, or set DEALMACHINE_API_KEY to call the real API.")

logging.basicConfig(level=logging.INFO, format="%(message)s")

session = requests.Session()
session.headers["Authorization"] = f"Bearer {key}"
# The real host selects this profile by itself. The mock's does not.
session.mount(base_url, HoldoffAdapter(profile="dealmachine"))


def enrich(number: int) -> bool:
    address = {"full_address": f"{number} Main St, Austin, TX 78704"}
    try:
        session.post(f"{base_url}/v1/enrichment/address", json={"addresses": [address]}).raise_for_status()
    except requests.RequestException as error:
        print(f"{address['full_address']}: {outcome(error)}", file=sys.stderr)
        return False
    return True


with ThreadPoolExecutor(16) as threads:
    results = list(threads.map(enrich, range(1, 101)))
print(f"Enriched {sum(results)} of {len(results)} addresses")
sys.exit(0 if all(results) else 1)
