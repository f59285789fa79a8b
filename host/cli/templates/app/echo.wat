;; The source of echo.wasm, a component whose every tool returns its arguments.
;; To assemble it: wasm-tools parse echo.wat -o echo.wasm
(component
  (core module $echo
    (memory (export "memory") 1)

    ;; Each call has a fresh instance, so nothing is ever freed: every string gets new pages.
    (func (export "realloc") (param i32 i32 i32) (param $size i32) (result i32)
      (i32.shl
        (memory.grow (i32.add (i32.shr_u (local.get $size) (i32.const 16)) (i32.const 1)))
        (i32.const 16)))

    ;; Returns the address of ok(arguments): the case, which is 0, then the string's address and length.
    (func (export "call") (param i32 i32) (param $arguments i32) (param $length i32) (result i32)
      (i32.store (i32.const 4) (local.get $arguments))
      (i32.store (i32.const 8) (local.get $length))
      (i32.const 0)))
  (core instance $running (instantiate $echo))

  (func $call (param "name" string) (param "arguments" string) (result (result string (error string)))
    (canon lift (core func $running "call")
      (memory (core memory $running "memory"))
      (realloc (core func $running "realloc"))))
  (instance $tools (export "call" (func $call)))
  (export "mortise:plugin/tools@0.1.0" (instance $tools)))
