"""Workflows, written briefly."""


def graph(edges, /, **nodes):
    """`edges` as "start > ask, ask.approved > end". Each node is its type and its settings."""
    wired = []
    for edge in filter(str.strip, edges.split(",")):
        source, target = (side.strip() for side in edge.split(">"))
        source, _, port = source.partition(".")
        wired += [{"source": source, "port": port or "done", "target": target}]
    nodes = {"start": node("start")} | nodes
    return {"nodes": [{"id": id, **each} for id, each in nodes.items()], "edges": wired}


def node(type, /, **settings):
    return {"type": type, "settings": settings}


def say(message):
    return node("notify", message=message)


def publish(timon, edges, /, slug="flow", project=None, **nodes):
    timon.workflows.create(
        slug=slug, definition=graph(edges, **nodes), project=project, replace=True
    )
    return timon.workflows.publish(slug)


def path_of(timon, run_id):
    """Each visit as "node.route", or "node:state" while it has taken none."""
    visits = timon.workflows.status(run_id).nodes
    return [f"{v.node_id}.{v.route}" if v.route else f"{v.node_id}:{v.state}" for v in visits]
