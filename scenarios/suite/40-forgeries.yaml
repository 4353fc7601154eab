name: forgeries
about: Requests with a wrong, missing, empty or short signature, or an altered or cut-off body.
events: {a: {role: money}}
steps:
  - {send: a, fault: [wrong-key, no-signature, empty-signature, short-signature, altered-body, cut-off]}
hints:
  authentic:
    cause: the signature is unchecked, optional or compared loosely.
    fix: require it, compute it over the raw body, and compare all of it in constant time.
