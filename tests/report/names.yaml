# Names that mean something to HTML, to gnuplot or to a shell. One node fails, and its two copies are rebuilt.
name: "<script>alert(1)</script> {{body}}"
duration: 1h
nodes:
  - {name: "=b`touch pwned`'\"%s", labels: {zone: 北京, rack: r1}}
  - {name: "节点&#x41;\\n|0x", labels: {zone: 北京, rack: r2}}
  - {name: "<script>a", labels: {zone: "<b>", rack: r1}}
data:
  - {name: "</script>日志", shards: 1, shard_size: 10gb, placement: [["=b`touch pwned`'\"%s", "<script>a"]]}
  - {name: users, shards: 1, shard_size: 10gb, placement: [["节点&#x41;\\n|0x", "<script>a"]]}
workload: [{data: users, reads: 30mb/s}]
events: [{at: 10m, fail: {nodes: "<script>a"}}]
expect: [rebuilds == 2, moves > 5]
