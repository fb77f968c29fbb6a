"""Runs moto_server without its line of log for each request, and without work that it repeats needlessly."""

import copy
import functools
import gc
import logging
from unittest import mock

from moto.core import responses
from moto.dynamodb.models import DynamoDBBackend, Table
from moto.moto_server.werkzeug_app import DomainDispatcherApplication as Dispatcher
from moto.server import main

logging.getLogger("werkzeug").setLevel(logging.ERROR)

# For every request moto lists its own directory and the methods of a class. Neither ever changes.
Dispatcher.get_backend_for_host = functools.cache(Dispatcher.get_backend_for_host)
responses.method_names_from_class = functools.cache(responses.method_names_from_class)

# All that moto stores is on its heap, which frequent collections would walk again and again.
gc.set_threshold(100_000)


def copy_without_items(table, _memo):
    twin = copy.copy(table)
    twin.items = copy.copy(table.items)
    twin.items.update({key: copy.copy(partition) for key, partition in table.items.items()})
    return twin


def transact(backend, actions, original=DynamoDBBackend.transact_write_items):
    """For each action moto copies every item of the table, though only an Update changes one in place."""
    if any("Update" in action for action in actions):
        return original(backend, actions)
    with mock.patch.object(Table, "__deepcopy__", copy_without_items, create=True):
        return original(backend, actions)


def candidates(table, schema, hash_key, comparison, bounds):
    names = {key["KeyType"]: key["AttributeName"] for key in schema}
    if schema is table.schema:
        items = list(table.items.get(hash_key, {}).values())
    else:
        items = [item for part in table.items.values() for item in part.values() if names["HASH"] in item.attrs]
    if not comparison or "RANGE" not in names:
        return items
    return [item for item in items if (key := item.attrs.get(names["RANGE"])) and key.compare(comparison, bounds)]


def query(table, hash_key, comparison, bounds, limit, start, forward, projection, index=None, *rest, original=Table.query, **options):
    """For each query moto sorts the whole table. This shows it only the items that the keys could match."""
    schema = {i.name: i.schema for i in table.all_indexes()}.get(index) if index else table.schema
    if schema and table.range_key_attr:
        items = candidates(table, schema, hash_key, comparison, bounds)
        table = copy.copy(table)
        table.all_items = lambda: items
    return original(table, hash_key, comparison, bounds, limit, start, forward, projection, index, *rest, **options)


DynamoDBBackend.transact_write_items = transact
Table.query = query

main()
