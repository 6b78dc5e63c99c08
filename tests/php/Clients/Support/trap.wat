;; A plugin whose every step traps.
(module
  (memory (export "memory") 1)
  (func (export "step") (result i32) unreachable))
