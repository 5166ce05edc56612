"""opencode. It lists the models of the providers that are set up, and knows no quota."""

import re

from timon_core.backends.probes.rpc import Cli
from timon_core.rules.team.probes import FREE_MODELS, Answer


def ask(cli: Cli) -> Answer:
    models = tuple(re.findall(r"^[\w.-]+/\S+$", cli.output("models"), re.MULTILINE))
    if not models:
        return Answer(problem="`models` listed none")
    if any(not model.startswith(FREE_MODELS) for model in models):
        return Answer(signed_in=True, models=models)
    # Its own service is listed with an account or without. This names accounts, never their keys.
    accounts = re.findall(r"(\d+) (?:credential|environment variable)", cli.output("auth", "list"))
    return Answer(signed_in=any(map(int, accounts)) if accounts else None, models=models)
