from tests.kit.talk import Talker


def test_one_list_has_forms_approvals_blocked_tasks_and_caps_with_their_cures(stage, timon):
    stage.configure(approval="all")
    held, capped, blocked = stage.add(), stage.add(), stage.add()
    dependent = stage.add(depends_on=[blocked], priority=5)
    timon.tasks.block(blocked, reason="No key.")
    timon.budgets.chain_set(capped, turns=1)
    stage.run()
    Talker(stage).at_work()[1].terminals.propose(command="sudo true")

    needs = timon.inbox.get().needs

    assert [(need.kind, need.task_ids, need.project) for need in needs] == [
        ("form", (), "acme"),
        ("approval", (held,), "acme"),
        ("blocked", (blocked, dependent), "acme"),
        ("cap", (capped,), "acme"),
    ]
    for need in needs:
        timon.call(need.actions[-1].operation, need.actions[-1].arguments)
    assert [need.card_id for need in timon.inbox.get().needs] == [1]


def test_days_cap_is_listed_once_with_the_time_at_which_it_lifts(stage, timon):
    timon.budgets.day_set(project="acme", turns=1)
    id = stage.add()
    stage.run(max_wait=0)
    Talker(stage).spawn()

    (need,) = timon.inbox.get().needs

    assert (need.kind, need.task_ids, need.until) == ("cap", (id,), stage.why(id).until)
    assert need.until


def test_conversation_at_a_cap_is_listed_for_its_own_person(stage, timon):
    timon.users.create("ann", role="admin")
    timon.budgets.day_set(project="acme", turns=2)
    stage.add()
    stage.run(max_wait=0)
    id = Talker(stage).spawn()

    (need,) = timon.inbox.get().needs

    assert (need.kind, need.mission_id) == ("cap", id)
    assert stage.account("ann").inbox.get().needs == ()


def test_approval_is_listed_while_a_code_self_agent_waits_for_it(stage, timon):
    stage.configure(approval="all")
    commit = "echo work > a.txt; git add a.txt; git commit -qm Add"
    stage.cast("coder", f"{commit}; land || signal held; await never")
    id = stage.add(pipeline="code-self")
    stage.tick_until(lambda: stage.signalled("held"))

    (need,) = timon.inbox.get().needs

    assert (need.kind, need.task_ids) == ("approval", (id,))


def test_many_blocked_tasks_hide_no_approval(stage, timon):
    stage.configure(approval="all")
    held = stage.add()
    stage.run()
    for _ in range(101):
        timon.tasks.block(stage.add(), reason="No key.")

    inbox = timon.inbox.get()

    assert (inbox.needs[0].task_ids, len(inbox.needs), inbox.unlisted) == ((held,), 101, 1)
