"""The models of a series, and presets of them."""

from tests.parity.case import latest, ok, refused

SERIES, PRESET = "Q1/launch & more", "Fast/cheap?"

CASES = [
    ok("series.role_set", series=SERIES, role="coder", backend="claude", model="opus"),
    ok("series.role_set", series=SERIES, group="hard", model="sonnet"),
    refused("invalid_input", "series.role_set", series=SERIES),
    ok("series.role_list", series=SERIES),
    refused("invalid_input", "series.role_list", series=" padded"),
    ok("series.fallback_set", series=SERIES, backend="none"),
    refused("not_found", "series.fallback_set", series=SERIES, backend="nope"),
    ok("series.fallback_list", series=SERIES),
    refused("unauthenticated", "series.fallback_list", series=SERIES, by="stranger"),
    ok("tasks.create", title="In a series", project="acme", series=SERIES, plan_group="hard"),
    ok("tasks.why", id=latest("tasks.create")),
    ok("queue.pause", series=SERIES),
    ok("queue.resume", series=SERIES),
    ok("series.role_clear", series=SERIES, group="hard"),
    refused("invalid_input", "series.role_clear", series=SERIES, role="boss"),
    ok("series.fallback_clear", series=SERIES),
    refused("forbidden", "series.fallback_clear", series=SERIES, by="viewer"),
    ok("presets.save", name="Strong", models=["coder=claude:opus", "orchestrator=claude"]),
    refused("conflict", "presets.save", name="STRONG", models=["coder=claude"]),
    ok("presets.rename", name="strong", new_name=PRESET),
    refused("not_found", "presets.rename", name="Strong", new_name="Weak"),
    ok("presets.list"),
    refused("unauthenticated", "presets.list", by="stranger"),
    ok("presets.apply", name=PRESET, series=SERIES),
    refused("invalid_input", "presets.apply", name=PRESET, series=SERIES, to="both"),
    ok("presets.delete", name=PRESET),
    refused("not_found", "presets.delete", name=PRESET),
]
