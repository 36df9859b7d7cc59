"""What `signoff help` prints. Asking each command for its own help would import all of Signoff."""

USAGE = """\
usage: signoff COMMAND [options]

Running
  demo              Run with the demo shop, on this machine only
  serve             Run every role, or only those named
  doctor            Check each part, and say how to fix what is wrong
  migrate           Bring the database up to date

Accounts and keys
  create_user       Create an account, and print its password
  create_token      Print a new API token
  delivery_keys     Print a key pair, for roles on separate machines

Loading
  import_knowledge  Import policy files and folders
  index_knowledge   Index the policies that are waiting
  import_orders     Load orders or coupons from a sheet
  import_tickets    Import past tickets from mail files, Zendesk or Freshdesk
  ingest_mail       File mail from .eml and mbox files
  seed_demo         Load the demo shop into an empty database

Trying changes
  run_evals         Run the eval cases against the baseline
  replay            Show what a policy version, prompt or model would change
  rehearse          Show what would have been drafted for past tickets
  search_knowledge  Search the policies for each question in a file
  check_texts       Find claims, requests for secrets and hazards in texts

Data
  backup            Write the database and stored files to one file
  restore           Bring a backup up in an empty database
  verify_audit      Check that no sealed audit event was changed
  export_customer   Write all that is held about one customer
  erase_customer    Remove one customer's text everywhere
  scrub_database    Rewrite the embedded database's files without erased rows

`signoff COMMAND --help` gives the options. `signoff help --commands` lists Django's too."""
