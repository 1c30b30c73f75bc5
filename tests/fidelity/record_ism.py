#!/usr/bin/env python3
"""Records ism.txt: record_ism.py PORT > ism.txt, with an empty OpenSearch that has the ISM plug-in on that port of
127.0.0.1. It runs the policies of ism.yaml, and prints each second at which an index is seen to have changed."""

import json
import pathlib
import re
import sys
import time
import urllib.request

import yaml


def ask(method, path, body=None):
    request = urllib.request.Request(
        f"http://127.0.0.1:{int(sys.argv[1])}/{path}",
        method=method,
        data=body and json.dumps(body).encode(),
        headers={"Content-Type": "application/json"},
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        return json.load(answer)


def prepare(entry):
    """Returns the request that makes its first index."""
    name, lifecycle = entry["name"], entry["lifecycle"]
    patterns = [name + "-*" if lifecycle.get("data_stream") is False else name]
    policy = {"description": name, "ism_template": [{"index_patterns": patterns}], **lifecycle["policy"]}
    ask("PUT", "_plugins/_ism/policies/" + name, {"policy": policy})
    settings = {"number_of_shards": entry.get("shards", 1), "number_of_replicas": 0}
    template = {"index_patterns": patterns, "template": {"settings": settings}}
    first = (name, None)
    if lifecycle.get("data_stream"):
        template["data_stream"] = {}
        first = ("_data_stream/" + name, None)
    elif "data_stream" in lifecycle:
        settings["plugins.index_state_management.rollover_alias"] = name
        first = (name + "-000001", {"aliases": {name: {"is_write_index": True}}})
    ask("PUT", "_index_template/" + name, template)
    return first


def short(index):
    return re.sub(r"^\.ds-|(?<=-)0+", "", index)


def facts():
    """In the words of shardsim's log."""
    for index in ask("GET", "_cat/indices?format=json&expand_wildcards=all"):
        name = short(index["index"])
        if name.endswith("_shrunken"):
            yield f"is shrunk to {name}"
        elif re.search(r"-(?!1$)\d+$", name) and not name.startswith("."):
            yield f"rolls over to {name}"
    for index, managed in ask("GET", "_plugins/_ism/explain").items():
        if isinstance(managed, dict) and managed.get("action"):
            yield f"{short(index)} enters the {managed['state']['name']} state"


def main():
    scenario = yaml.safe_load(pathlib.Path(__file__).with_name("ism.yaml").read_text())
    ask("PUT", "_cluster/settings", {"persistent": scenario["settings"]})
    firsts = [prepare(entry) for entry in scenario["data"]]
    start = time.monotonic()
    for path, body in firsts:
        ask("PUT", path, body)
    seen, present = set(), set()
    while (now := time.monotonic() - start) < int(scenario["duration"].rstrip("s")):
        indices = {short(row["index"]) for row in ask("GET", "_cat/indices?format=json&expand_wildcards=all")}
        # An index is deleted in the run that enters the state, which explain has no time to show.
        for fact in [*facts(), *(f"{name} enters the gone state" for name in sorted(present - indices))]:
            if fact not in seen:
                seen.add(fact)
                print(f"{now:.0f} {fact}", flush=True)
        present = indices
        time.sleep(1)


main()
