// The cluster at the time in view: its nodes, the transfers between them, and the lines that say so in words.
/* exported drawStage */
'use strict';

/** @typedef {{button: HTMLElement, disk: HTMLElement, fill: HTMLElement, reading: HTMLElement}} Tile */

const BUSY_TINT = [240, 160, 48];
const MOST_NAMED_NODES = 48;
const MOST_ARCS = 200;

const peakLoad = replay.frames.reduce((most, frame) => Math.max(most, ...frame.nodes.map(state => state[2])), 0);

/** @param {Map<?string, Element>} groups @param {?string} name @param {() => Element} create */
function findGroup(groups, name, create) {
    const group = groups.get(name) ?? create();
    groups.set(name, group);
    return group;
}

/** @param {Element} parent @param {string} kind @param {?string} name @param {string} contents */
function addGroup(parent, kind, name, contents) {
    const box = add(parent, 'div', name === null ? `${kind} unnamed` : kind);
    if (name !== null) add(box, 'h3', '', `${kind} ${name}`);
    return add(box, 'div', contents);
}

/** @returns {Map<string, Tile>} by name, in the order of `replay.nodes` */
function buildCluster() {
    const cluster = byId('cluster', HTMLElement);
    cluster.classList.toggle('dense', replay.nodes.length > MOST_NAMED_NODES);
    const zones = new Map();
    const racks = new Map();
    return new Map(replay.nodes.map(node => {
        const zone = findGroup(zones, node.zone, () => addGroup(cluster, 'zone', node.zone, 'racks'));
        const rackKey = JSON.stringify([node.zone, node.rack]);
        const button = add(findGroup(racks, rackKey, () => addGroup(zone, 'rack', node.rack, 'nodes')), 'button');
        const disk = add(button, 'span', 'disk');
        add(button, 'span', 'name', node.name);
        button.addEventListener('click', () => go({ node: view.node === node.name ? '' : node.name, page: 1 }));
        return [node.name, { button, disk, fill: add(disk, 'span', 'fill'), reading: add(button, 'span', 'reading') }];
    }));
}
const tiles = buildCluster();

/** @param {Frame} frame @param {string[]} presences */
function drawNodes(frame, presences) {
    [...tiles].forEach(([name, tile], index) => {
        const [, diskPermille, load, copies, leaders] = frame.nodes[index];
        const state = presences[index];
        const used = `${diskPermille / 10}%`;
        const heat = load / (peakLoad || 1);
        tile.button.className = `node ${state}`;
        tile.button.classList.toggle('chosen', name === view.move?.from || name === view.move?.to);
        tile.button.ariaPressed = String(name === view.node);
        tile.button.title = tile.button.ariaLabel = state !== 'up' ? `${name}: ${state}`
            : `${name}: disk ${used}, ${copies} copies, ${leaders} leading` +
              (peakLoad ? `, load ${showBytes(load)}/s` : '');
        tile.reading.textContent = state === 'up' ? `${Math.round(diskPermille / 10)}% · ${copies}` : state;
        tile.fill.style.height = state === 'up' ? used : '0';
        tile.disk.style.backgroundColor = `rgb(${BUSY_TINT.map(busy => 255 + (busy - 255) * heat)})`;
    });
}

/** @returns {number} how many were drawn */
function drawFlights() {
    const flights = byId('flights', SVGSVGElement);
    const origin = flights.getBoundingClientRect();
    const middle = (/** @type {string} */ name) => {
        const box = tiles.get(name)?.disk.getBoundingClientRect() ?? origin;
        return [box.x + box.width / 2 - origin.x, box.y + box.height / 2 - origin.y];
    };
    const arcs = moves.filter(move => isFlying(move) && tiles.has(move.sender) && tiles.has(move.to))
        .sort((a, b) => Number(b === view.move) - Number(a === view.move))
        .slice(0, MOST_ARCS).map(move => ({ move, from: middle(move.sender), to: middle(move.to) }));
    flights.replaceChildren();
    for (const { move, from, to } of arcs) {
        // Opposite directions bend to opposite sides.
        const bend = [(from[0] + to[0]) / 2 + (to[1] - from[1]) / 8, (from[1] + to[1]) / 2 - (to[0] - from[0]) / 8];
        const done = (view.time - move.start) / (move.end - move.start);
        const [cx, cy] = from.map((_, i) => (1 - done) ** 2 * from[i] + 2 * done * (1 - done) * bend[i] + done ** 2 * to[i]);
        const look = move === view.move ? `${move.kind} chosen` : move.kind;
        addShape(flights, 'path', { class: look, d: `M${from} Q${bend} ${to}` });
        addShape(flights, 'circle', { class: look, cx, cy, r: move === view.move ? 8 : 5 });
    }
    return arcs.length;
}

/** @param {Frame} frame @param {string[]} presences @param {number} drawn */
function drawStatus(frame, presences, drawn) {
    const down = presences.filter(state => state === 'down').length;
    say('status', `${showCount(down, 'node')} down, ${showCount(drawn, 'transfer')} drawn. ` +
        `At the sample of ${showTime(frame.time)}: ${showCount(frame.missing, 'copy', 'copies')} missing, ` +
        `${showCount(frame.unreadable, 'shard')} unreadable, ${frame.transfers} in flight` +
        (frame.limit === null ? '.' : `; the limit is ${frame.limit}.`));
    const last = replay.events.findLast(each => each.time <= view.time);
    const texts = replay.events.filter(each => each.time === last?.time).map(each => each.text);
    const more = texts.length > 2 ? `; and ${texts.length - 2} more` : '';
    say('event', last ? `Last event, at ${showClock(last.time)}: ${texts.slice(0, 2).join('; ')}${more}` : 'No event yet.');
}

function drawStage() {
    const [frame, presences] = [frameAt(view.time), presencesAt(view.time)];
    drawNodes(frame, presences);
    drawStatus(frame, presences, drawFlights());
}

say('peak-load', `${showBytes(peakLoad)}/s`);
if (!peakLoad) byId('load-legend', HTMLElement).remove();
