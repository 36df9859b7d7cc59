"""A stand-in for Shopify's Admin GraphQL API, on loopback.

Every document is validated and executed against Shopify's own schema. It charges for queries from
a leaky bucket, pages by cursor, replays idempotent refunds, and cancels in a job. `faults` apply to
mutations, as in `shop_systems`. Costs follow Shopify's simple rule: 1 an object, times the page.
"""

import json
import re
import time
from functools import cache
from urllib.parse import parse_qsl

import graphql
from graphql import GraphQLError, get_directive_values, get_named_type

from delivery.connectors.shopify.client import API_VERSION
from tests.fakes.shop_systems import Service
from tests.fakes.shopify_books import Books, connection
from tests.fakes.shopify_schema import schema

MAX_QUERY_COST = 1000
_TERM = re.compile(r"""(\w+):(>=)?(?:"((?:[^"\\]|\\.)*)"|'([^']*)')(?: OR |$)""")


class Shopify(Service, Books):
    credentials = {"client_id": "app-1", "secret": "shpss_fake"}

    def __init__(self):
        Service.__init__(self)
        Books.__init__(self)
        self.schema = schema()
        self.scopes = ["write_orders", "read_all_orders"]
        self.tokens = ["shpat_fixed"]
        self.down = None  # the status of every answer
        self.keys = {}
        self.operations = []
        self.throttled = 0
        # Shopify restores 100 points a second on its smallest plan, which tests can't wait for.
        self.available, self.bucket, self.restore_rate = 2000, 2000, 1_000_000
        self.counted_at = time.monotonic()

    def answer(self, method, path, headers, body):
        if self.down:
            return self.down, {"errors": "Unavailable"}, {}, None
        if path == "/admin/oauth/access_token":
            return *self._sign_in(dict(parse_qsl(body))), {}, None
        if path != f"/admin/api/{API_VERSION}/graphql.json":
            return 404, {"errors": "Not Found"}, {}, None
        if headers.get("x-shopify-access-token") not in self.tokens:
            return 401, {"errors": "[API] Invalid API key or access token"}, {}, None
        request = json.loads(body)
        document, errors = _validated(request["query"])
        if errors:
            return 200, {"errors": [each.formatted for each in errors]}, {}, None
        operation = graphql.get_operation_ast(document)
        mutates = operation.operation == graphql.OperationType.MUTATION
        cost = 10 if mutates else _cost(document, operation, request["variables"])
        if refusal := self._admit(cost, mutates):
            error = {"message": refusal, "extensions": {"code": refusal}}
            return 200, {"errors": [error], "extensions": self._charge(cost, None)}, {}, None
        fault = self.next_fault() if mutates else None
        if fault == "lost" or isinstance(fault, int):
            return fault if fault != "lost" else 500, {"errors": "No."}, {}, fault
        self.run_jobs()
        self.operations.append(operation.name.value)
        result = graphql.execute_sync(
            self.schema, document, self, variable_values=request["variables"]
        )
        actual = cost if mutates else min(cost, json.dumps(result.data).count("{"))
        return 200, {**result.formatted, "extensions": self._charge(cost, actual)}, {}, fault

    def _sign_in(self, form):
        given = {"client_id": form.get("client_id"), "secret": form.get("client_secret")}
        if form.get("grant_type") != "client_credentials" or given != self.credentials:
            return 400, {"error": "invalid_client"}
        self.tokens.append(f"shpat_{self.new_id('Token')[-8:]}")
        scope = ",".join(self.scopes)
        return 200, {"access_token": self.tokens[-1], "scope": scope, "expires_in": 86399}

    def _admit(self, cost, mutates):
        now = time.monotonic()
        restored = (now - self.counted_at) * self.restore_rate
        self.available, self.counted_at = min(self.bucket, self.available + restored), now
        if cost > MAX_QUERY_COST:
            return "MAX_COST_EXCEEDED"
        if cost > self.available:
            self.throttled += 1
            return "THROTTLED"
        return "ACCESS_DENIED" if mutates and "write_orders" not in self.scopes else None

    def _charge(self, requested, actual):
        self.available -= actual or 0
        status = {
            "maximumAvailable": self.bucket,
            "currentlyAvailable": int(self.available),
            "restoreRate": self.restore_rate,
        }
        cost = {"requestedQueryCost": requested, "actualQueryCost": actual}
        return {"cost": cost | {"throttleStatus": status}}

    # The schema's root fields.

    shop = {"ianaTimezone": "America/New_York"}

    def currentAppInstallation(self, info):
        return {"accessScopes": [{"handle": each} for each in self.scopes]}

    def orders(self, info, query, sortKey, reverse, **paging):
        """Like Shopify's search, it also finds what is only similar."""
        if not {"read_orders", "write_orders"} & set(self.scopes):
            raise GraphQLError("Access denied", extensions={"code": "ACCESS_DENIED"})
        assert sortKey == "UPDATED_AT" and not _TERM.sub("", query), query
        found = list(self.all_orders.values())
        if terms := _TERM.findall(query):
            found = [order for order in found if any(_matches(order, *term) for term in terms)]
        found.sort(key=lambda order: (order["updatedAt"], order["id"]), reverse=reverse)
        return connection(found, lambda o: f"{o['updatedAt']} {o['id']}")(
            info, reverse=reverse, **paging
        )

    def order(self, info, id):
        return self.all_orders.get(id)

    def job(self, info, id):
        return {"id": id, "done": id not in self.jobs}

    def refundCreate(self, info, input):
        directive = self.schema.get_directive("idempotent")
        given = get_directive_values(directive, info.field_nodes[0], info.variable_values)
        if given is None:
            raise GraphQLError("The @idempotent directive is required for this mutation.")
        if given["key"] not in self.keys:
            self.keys[given["key"]] = input, self.create_refund(input)
        first, answer = self.keys[given["key"]]
        mismatch = {"field": None, "message": "The key was used with other parameters."}
        return answer if first == input else {"refund": None, "userErrors": [mismatch]}

    def orderCancel(self, info, **arguments):
        return self.queue_cancellation(**arguments)

    def orderUpdate(self, info, input):
        return self.update_order(input)


def _matches(order, name, at_least, quoted, plain):
    value = re.sub(r"\\(.)", r"\1", quoted) or plain
    if name == "updated_at" and at_least:
        return order["updatedAt"] >= value[:19]
    return value.lower() in (order[{"email": "email", "name": "name"}[name]] or "").lower()


@cache
def _validated(text):
    document = graphql.parse(text)
    return document, graphql.validate(schema(), document)


def _cost(document, operation, variables):
    fragments = {each.name.value: each for each in document.definitions if each is not operation}

    def of(selections, parent):
        total = 0
        for node in selections.selections:
            if isinstance(node, graphql.FragmentSpreadNode):
                total += of(fragments[node.name.value].selection_set, parent)
            elif node.selection_set:
                field = parent.fields[node.name.value]
                given = {each.name.value: each.value for each in node.arguments or ()}
                size = "first" in given and graphql.value_from_ast_untyped(
                    given["first"], variables
                )
                inner = of(node.selection_set, get_named_type(field.type))
                total += 2 + size * inner if size else (node.name.value != "pageInfo") + inner
        return total

    return of(operation.selection_set, schema().query_type)
