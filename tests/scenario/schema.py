"""Checks `shardsim schema` with a real validator. Usage: schema.py PROGRAM SOURCE_DIR"""

import json
import pathlib
import subprocess
import sys

import jsonschema
import yaml

GOOD = [
    "{include: a.yaml, x-disk: {capacity: 1tb}, events: null, nodes: [{name: 010, count: '3', labels: {ssd: no}}]}",
    "settings: {cluster: {routing.allocation: {enable: NONE, exclude: {_name: a}}}, number_of_replicas: '2'}",
    "settings: {persistent: {cluster.routing.allocation.awareness.force: {zone: {values: [a]}}}, transient: {}}",
    "settings: {schedule: {max-store-down-time: 1h}, xpack.security.enabled: false}",
    "workload: [{recorded: {file: load.csv, as: reads}}]",
    "{start: fresh, nodes: [{name: a, nic: 10GbE}], network: {rack: 40G}, workload: [{data: a, writes: 2 TB per day}]}",
]
# A document, and the word that its error must name.
BAD = [
    ("node: []", "node"),
    ("system: opensearch", "opensearch"),
    ("start: old", "old"),
    ("nodes: [{name: a, disk: {capacty: 1tb}}]", "capacty"),
    ("nodes: [{name: a, count: -1}]", "minimum"),
    ("nodes: [{count: 2}]", "name"),
    ("data: [{name: a, lifecycle: {warm: {minage: 1d}}}]", "minage"),
    ("data: [{name: a, workload: {recorded: load.csv}}]", "recorded"),
    ("data: [{name: a, settings: {index: {priorty: 2}}}]", "priorty"),
    ("events: [{at: 1m, fial: {nodes: a}}]", "fial"),
    ("events: [{at: soon, fail: {nodes: a}}]", "soon"),
    ("events: [{at: 1m, fail: {nodes: a, wiped: true}}]", "wiped"),
    ("settings: {cluster.routing.allocation.balance.treshold: 2}", "treshold"),
    ("settings: {transient: {cluster.routing: {rebalance.enable: never}}}", "never"),
]

program, source = sys.argv[1], pathlib.Path(sys.argv[2])
schema = json.loads(subprocess.run([program, "schema"], check=True, stdout=subprocess.PIPE).stdout)
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
# Editors follow YAML 1.2, in which a date is text.
yaml.CSafeLoader.add_constructor("tag:yaml.org,2002:timestamp", yaml.CSafeLoader.construct_scalar)


def errors(text):
    return [error.message for error in validator.iter_errors(yaml.load(text, yaml.CSafeLoader))]


files = [path for folder in ("scenarios", "tests/cases") for path in (source / folder).rglob("*.yaml")]
assert len(files) > 100
faults = [f"{path}: {error}" for path in files for error in errors(path.read_bytes())]
faults += [f"{text}: {error}" for text in GOOD for error in errors(text)]
faults += [f"{text}: no error names {word}" for text, word in BAD if not any(word in e for e in errors(text))]
print("\n".join(faults) or f"{len(files)} files pass, and {len(BAD)} mistakes are found")
sys.exit(bool(faults))
