name: awkward-amounts
about: Amounts that binary floats and rounding get wrong.
events:
  a: {role: money, account: x, amount: 0.29}
  b: {role: money, account: x, amount: 8.20}
  c: {role: money, account: x, amount: 19.99}
  d: {role: money, amount: 12.345678}
  e: {role: money, amount: 4.350001}
steps:
  - {send: [a, b, c, d, e]}
hints:
  exact:
    cause: the amount passes through a binary float, or is rounded to fewer decimals than the vendor sends.
    fix: parse it as a decimal, and store a decimal or a whole number of the smallest unit.
