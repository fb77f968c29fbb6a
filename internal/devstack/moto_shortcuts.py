"""Spares moto work that it repeats needlessly. It refuses the same requests, and finds the same items."""

import copy
import functools
import gc
import pickle
from collections import deque
from unittest import mock

from moto.core import responses
from moto.core.common_models import BaseModel
from moto.dynamodb.comparisons import ConditionExpressionParser
from moto.dynamodb.models import DynamoDBBackend, Table
from moto.dynamodb.models.dynamo_type import DynamoType, Item, LimitedSizeDict
from moto.dynamodb.parsing import ast_nodes, validators
from moto.dynamodb.parsing.expressions import UpdateExpressionParser
from moto.moto_server.werkzeug_app import DomainDispatcherApplication as Dispatcher
from moto.secretsmanager.models import SecretsStore

# For every request moto lists its own directory and the methods of a class. Neither ever changes.
Dispatcher.get_backend_for_host = functools.cache(Dispatcher.get_backend_for_host)
responses.method_names_from_class = functools.cache(responses.method_names_from_class)

# All that moto stores is on its heap, which frequent collections would walk again and again.
gc.set_threshold(100_000)

# moto keeps every object that it ever made, for a dashboard. That is gigabytes after a benchmark.
BaseModel.__new__ = lambda cls, *_args, **_options: object.__new__(cls)


def new_item(item, hash_key, range_key, attrs):
    """moto adds up an item's size for each attribute that it sets. Doing so for the last is enough."""
    item.hash_key, item.range_key, item.attrs = hash_key, range_key, LimitedSizeDict()
    for position, (name, value) in enumerate(attrs.items(), 1):
        setter = LimitedSizeDict if position == len(attrs) else dict
        setter.__setitem__(item.attrs, name, DynamoType(value))


@functools.lru_cache(1000)
def tokens(expression, lex=ConditionExpressionParser._lex_condition_expression):
    return lex(ConditionExpressionParser(expression, None, None))


@functools.lru_cache(1000)
def update_tree(expression, parse=UpdateExpressionParser.make):
    """moto parses an update twice for each request, and changes only its copies of the tree."""
    tree = parse(expression)
    tree.pickled = pickle.dumps(tree)
    return tree


def copy_tree(node):
    return pickle.loads(node.pickled) if hasattr(node, "pickled") else copy.deepcopy(node)


def traverse(traverser, root):
    """moto asks each of ten traversers, at every node, which types of node it is for."""
    types = traverser.nodes_to_be_processed()
    traverser.nodes_to_be_processed = lambda: types
    return traverser.traverse_node_recursively(root)


def copy_without_items(table):
    twin = copy.copy(table)
    twin.items = copy.copy(table.items)
    twin.items.update({key: copy.copy(partition) for key, partition in table.items.items()})
    return twin


def transact(backend, actions, original=DynamoDBBackend.transact_write_items):
    """For each action moto copies every item of the table, though only an Update changes one in place."""
    if any("Update" in action for action in actions):
        return original(backend, actions)
    once = functools.cache(copy_without_items)
    with mock.patch.object(Table, "__deepcopy__", lambda table, _memo: once(table), create=True):
        return original(backend, actions)


def candidates(table, schema, hash_key, comparison, bounds):
    names = {key["KeyType"]: key["AttributeName"] for key in schema}
    if schema is table.schema:
        items = list(table.items.get(hash_key, {}).values())
    else:
        items = [item for part in table.items.values() for item in part.values() if names["HASH"] in item.attrs]
    if not comparison or "RANGE" not in names:
        return items
    if comparison == "BETWEEN" and schema is table.schema and all(bound.type == "S" for bound in bounds):
        first, last = (bound.value for bound in bounds)
        return sorted((item for item in items if first <= item.range_key.value <= last), key=lambda item: item.range_key.value)
    return [item for item in items if (key := item.attrs.get(names["RANGE"])) and key.compare(comparison, bounds)]


def query(table, hash_key, comparison, bounds, limit, start, forward, projection, index=None, *rest, original=Table.query, **options):
    """For each query moto sorts the whole table. This shows it only the items that the keys could match."""
    schema = {i.name: i.schema for i in table.all_indexes()}.get(index) if index else table.schema
    if schema and table.range_key_attr:
        items = candidates(table, schema, hash_key, comparison, bounds)
        table = copy.copy(table)
        table.all_items = lambda: items
    found, scanned, last = original(table, hash_key, comparison, bounds, limit, start, forward, projection, index, *rest, **options)
    if not last and len(found) == limit:  # DynamoDB does not look past a full page, so an empty one may follow.
        last = table._get_last_evaluated_key(found[-1], index)
    return found, scanned, last


def by_name(search, answer):
    """moto goes through all its secrets to find one, though it keeps them by name."""

    def find(store, key):
        secret = dict.get(store, key)
        return answer(secret) if secret and secret.name == key else search(store, key)

    return find


SecretsStore.__contains__ = by_name(SecretsStore.__contains__, lambda _: True)
SecretsStore.__getitem__ = by_name(SecretsStore.__getitem__, lambda secret: secret)
SecretsStore.get = by_name(SecretsStore.get, lambda secret: secret)
Item.__init__ = new_item
ConditionExpressionParser._lex_condition_expression = lambda parser: deque(tokens(parser.condition_expression))
UpdateExpressionParser.make = update_tree
validators.deepcopy = copy_tree
ast_nodes.DepthFirstTraverser.traverse = traverse
DynamoDBBackend.transact_write_items = transact
Table.query = query
