# What record_ism.py has a running OpenSearch do. It reads this file, so the policies are the same on both sides.
system: opensearch-2
duration: 750s
nodes: [{name: node, labels: {box: hot}}]
settings:
  plugins.index_state_management.job_interval: 1
  plugins.index_state_management.jitter: 0
data:
  - name: logs
    copies: 1
    lifecycle:
      data_stream: false
      policy:
        default_state: hot
        states:
          - name: hot
            actions: [{rollover: {min_index_age: 150s, min_size: 1gb}}]
            transitions: [{state_name: warm, conditions: {min_rollover_age: 90s}}]
          - name: warm
            # No node is warm, so the move never happens.
            actions: [{allocation: {require: {box: warm}, wait_for: true}}, {index_priority: {priority: 5}}]
            transitions: [{state_name: gone, conditions: {min_index_age: 510s}}]
          - name: gone
            actions: [{delete: {}}]
  - name: events
    copies: 1
    lifecycle:
      data_stream: true
      policy:
        default_state: hot
        states:
          - name: hot
            actions: [{rollover: {min_index_age: 210s}}, {force_merge: {max_num_segments: 1}}]
            transitions: [{state_name: gone}]
          - name: gone
            actions: [{delete: {}}]
  - name: wide
    shards: 4
    copies: 1
    lifecycle:
      policy:
        default_state: hot
        states:
          - name: hot
            actions: [{shrink: {num_new_shards: 3, force_unsafe: true}}]
            transitions: [{state_name: gone}]
          - name: gone
            actions: [{delete: {}}]
