"""Links into the web app."""

from tests.parity.case import latest, ok, refused

SECRET = latest("signins.create", "token")

CASES = [
    ok("signins.create", user="guest", url="https://timon.example"),
    refused("forbidden", "signins.create", user="owner", by="viewer"),
    ok("signins.redeem", token=SECRET),
    refused("not_found", "signins.redeem", token=SECRET),
]
