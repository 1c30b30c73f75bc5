add_executable(bench_flows flows.c ../sim/transfers.c)
target_link_libraries(bench_flows PRIVATE sim)
