"""Everything that is sent to Shopify. Page sizes keep each query under its 1,000 points."""

_MONEY = "fragment Money on MoneyBag { presentmentMoney { amount } }"

_LINES = """
fragment Lines on LineItemConnection {
  nodes {
    id name sku quantity refundableQuantity
    originalTotalSet { ...Money }
    discountAllocations { allocatedAmountSet { ...Money } }
    taxLines { priceSet { ...Money } }
  }
  pageInfo { hasNextPage endCursor }
}
"""

_REFUND = """
fragment Refund on Refund {
  id note
  transactions(first: 10) { nodes { kind status errorCode amountSet { ...Money } } }
}
"""

TEST = """
query Test {
  currentAppInstallation { accessScopes { handle } }
}
"""

ORDERS = (
    """
query Orders($search: String!, $first: Int!, $after: String, $newestFirst: Boolean!) {
  shop { ianaTimezone }
  orders(query: $search, first: $first, after: $after, sortKey: UPDATED_AT, reverse: $newestFirst) {
    nodes {
      id name email phone processedAt cancelledAt taxesIncluded presentmentCurrencyCode
      displayFinancialStatus displayFulfillmentStatus
      totalPriceSet { ...Money }
      totalReceivedSet { ...Money }
      billingAddress { name }
      shippingAddress {
        name firstName lastName address1 address2 city province provinceCode zip countryCodeV2 phone
      }
      fulfillments {
        status createdAt estimatedDeliveryAt deliveredAt displayStatus
        trackingInfo { number company url }
      }
      lineItems(first: 5) { ...Lines }
      refunds { ...Refund }
    }
    pageInfo { hasNextPage endCursor }
  }
}
"""
    + _LINES
    + _REFUND
    + _MONEY
)

MORE_LINES = (
    """
query MoreLines($id: ID!, $after: String!) {
  order(id: $id) { lineItems(first: 50, after: $after) { ...Lines } }
}
"""
    + _LINES
    + _MONEY
)

PAYMENTS = (
    """
query Payments($id: ID!) {
  order(id: $id) {
    transactions { id kind status gateway amountSet { ...Money } parentTransaction { id } }
  }
}
"""
    + _MONEY
)

JOB = "query Job($id: ID!) { job(id: $id) { done } }"

REFUND = (
    """
mutation Refund($input: RefundInput!, $key: String!) {
  refundCreate(input: $input) @idempotent(key: $key) {
    refund { ...Refund }
    userErrors { field }
  }
}
"""
    + _REFUND
    + _MONEY
)

CANCEL = """
mutation Cancel($id: ID!, $note: String!) {
  orderCancel(
    orderId: $id, reason: CUSTOMER, restock: true, notifyCustomer: false, staffNote: $note,
    refundMethod: {originalPaymentMethodsRefund: false}
  ) {
    job { id }
    orderCancelUserErrors { code }
  }
}
"""

REDIRECT = """
mutation Redirect($input: OrderInput!) {
  orderUpdate(input: $input) {
    order { id }
    userErrors { field }
  }
}
"""
