name: tied-times
about: The states of one object within one second, in every order.
events: {life: {role: lifecycle, second: x}}
steps:
  - {send: life, order: every}
hints:
  newest-wins:
    cause: states are ordered by time alone, and the vendor's times are whole seconds.
    fix: break ties by the state's place in the lifecycle, or fetch the object from the vendor.
