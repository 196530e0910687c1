- id: whydone-validate
  name: whydone validate
  description: Reject journal entries that are malformed or hold a secret.
  entry: whydone validate
  language: python
  files: (^|/)\.whydone/[^/]+\.md$
  require_serial: true
