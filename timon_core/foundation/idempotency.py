"""A creation that is sent twice with one key happens once."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import Any

import peewee

from timon_core.foundation.json_values import read_result, to_json
from timon_core.foundation.operation import Arguments, Operation
from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.foundation.transaction import Transaction
from timon_core.rules.errors import Conflict, show


class ReceiptRow(Row):
    account_id = peewee.IntegerField()
    key = peewee.TextField()
    request = peewee.TextField()
    result = JsonField[Any]()
    created_at = TimeField[datetime]()


def once(
    tx: Transaction, operation: Operation, arguments: Arguments, run: Callable[[], Any]
) -> Any:
    key = arguments.get("idempotency_key")
    if key is None:
        return run()
    import hashlib

    call = [operation.name, tx.caller.project_id, to_json(dict(arguments))]
    request = hashlib.sha256(json.dumps(call, sort_keys=True).encode()).hexdigest()
    account_id = tx.caller.account_id
    receipt = ReceiptRow.first(ReceiptRow.account_id == account_id, ReceiptRow.key == key)
    if receipt is None:
        result = run()
        ReceiptRow.create(
            account_id=account_id,
            key=key,
            request=request,
            result=to_json(result),
            created_at=tx.now,
        )
        return result
    if receipt.request != request:
        raise Conflict(
            f"The idempotency key {show(key)} was used for a different request.",
            "Use a new key for each new request.",
        )
    return read_result(receipt.result, operation.result)
