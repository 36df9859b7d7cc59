team: support
written_by: model
cases:
  - id: return-window
    failure: A customer is not told how long a return may take.
    ticket: {subject: Returns, body: "How many days do I have to return an item for a refund?"}
    expect: {sources: [returns]}
