name: lost-answer
about: The answer is lost, so the vendor retries with a new timestamp and signature.
events: {a: {role: watched}}
steps:
  - {send: a, fault: drop-answer}
hints:
  once:
    cause: the key is made of something that changes on a retry, such as the signature, the timestamp or a hash of the body.
    fix: key on the vendor's event id, or on the object's id and the event's type.
