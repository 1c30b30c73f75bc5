# The bridge to PD is built only when asked for: Go fetches PD's module and compiles it, which takes minutes.
add_custom_target(pd-bridge
  COMMAND sh -c "command -v go >/dev/null || { echo 'The bridge to PD needs Go 1.25 or later on the PATH.' >&2; exit 1; }"
  COMMAND go build -o ${PROJECT_BINARY_DIR}/shardsim-pd .
  WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/go
  VERBATIM USES_TERMINAL)
