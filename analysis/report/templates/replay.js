// The replay and the table of moves. replay.c writes the data. Names reach the page through textContent alone.
'use strict';

/**
 * @typedef {[presence: number, diskPermille: number, load: number, copies: number, leaders: number]} NodeState
 * @typedef {{time: number, missing: number, unreadable: number, transfers: number, limit: ?string,
 *            nodes: NodeState[]}} Frame
 * @typedef {{name: string, zone: ?string, rack: ?string}} NodeInfo
 * @typedef {[start: number, end: number, kind: number, data: number, shard: number, from: number, to: number,
 *            sender: number, bytes: number, reason: number]} MoveRow  Names are indices into `texts`, or -1.
 * @typedef {{end: number, nodes: NodeInfo[], frames: Frame[], events: {time: number, text: string}[],
 *            texts: string[], moves: MoveRow[]}} Replay
 * @typedef {{button: HTMLElement, disk: HTMLElement, fill: HTMLElement, reading: HTMLElement}} Tile
 */

const KINDS = ['move', 'rebuild', 'leader', 'cancelled'];
const PRESENCES = ['absent', 'up', 'down'];
const BUSY_TINT = [240, 160, 48];
const MOST_NAMED_NODES = 48;
const MOST_ARCS = 200;
const PAGE_ROWS = 50;
const PLAY_STEP_MS = 40;

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
function byId(id, type) {
    const element = document.getElementById(id);
    if (!(element instanceof type)) throw new Error(`the page lacks #${id}`);
    return element;
}

/** @param {string} id @param {string} text */
function say(id, text) {
    byId(id, HTMLElement).textContent = text;
}

/** @param {Element} parent @param {string} tag */
function add(parent, tag, className = '', text = '') {
    return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

/** @param {Element} parent @param {string} tag @param {Record<string, string | number>} attributes */
function addShape(parent, tag, attributes) {
    const shape = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
}

/** @param {number} bytes */
function showBytes(bytes) {
    const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 5);
    return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'][power]}`;
}

/** @param {number} seconds */
function showTime(seconds) {
    if (seconds < 60) return `${Number(seconds.toFixed(1))}s`;
    const whole = Math.floor(seconds);
    const parts = [whole / 86400, (whole / 3600) % 24, (whole / 60) % 60, whole % 60].map(Math.floor);
    const first = parts.findIndex(part => part > 0);
    return parts.map((part, i) => (part ? part + 'dhms'[i] : '')).slice(first, first + 2).join(' ').trim();
}

/** @type {Replay} */
const replay = JSON.parse(byId('replay-data', HTMLScriptElement).text);
const moves = replay.moves
    .map(([start, end, kind, data, shard, from, to, sender, bytes, reason]) => ({
        start, end, shard, bytes, kind: KINDS[kind], data: replay.texts[data], from: replay.texts[from] ?? '',
        to: replay.texts[to] ?? '', sender: replay.texts[sender] ?? '', reason: replay.texts[reason],
    }))
    .sort((a, b) => a.start - b.start);
const peakLoad = replay.frames.reduce((most, frame) => Math.max(most, ...frame.nodes.map(state => state[2])), 0);
const slider = byId('time', HTMLInputElement);
const nodeFilter = byId('node-filter', HTMLSelectElement);
const dataFilter = byId('data-filter', HTMLSelectElement);
const steps = Number(slider.max);
const view = { time: 0, timer: 0, firstRow: 0, listed: moves };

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
        button.addEventListener('click', () => {
            nodeFilter.value = nodeFilter.value === node.name ? '' : node.name;
            filterMoves();
        });
        return [node.name, { button, disk, fill: add(disk, 'span', 'fill'), reading: add(button, 'span', 'reading') }];
    }));
}
const tiles = buildCluster();

/** @param {Frame} frame */
function drawNodes(frame) {
    [...tiles].forEach(([name, tile], index) => {
        const [presence, diskPermille, load, copies, leaders] = frame.nodes[index];
        const state = PRESENCES[presence];
        const used = `${diskPermille / 10}%`;
        const heat = load / (peakLoad || 1);
        tile.button.className = `node ${state}`;
        tile.button.title = state !== 'up' ? `${name}: ${state}`
            : `${name}: disk ${used}, ${copies} copies, ${leaders} leading, load ${showBytes(load)}/s`;
        tile.reading.textContent = state === 'up' ? `${Math.round(diskPermille / 10)}% · ${copies}` : state;
        tile.fill.style.height = state === 'up' ? used : '0';
        tile.disk.style.backgroundColor = `rgb(${BUSY_TINT.map(busy => 255 + (busy - 255) * heat)})`;
    });
}

/** @param {typeof moves[0]} move */
function isFlying(move) {
    return move.kind !== 'leader' && move.start <= view.time && view.time < move.end;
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
        .slice(0, MOST_ARCS).map(move => ({ move, from: middle(move.sender), to: middle(move.to) }));
    flights.replaceChildren();
    for (const { move, from, to } of arcs) {
        // Opposite directions bend to opposite sides.
        const bend = [(from[0] + to[0]) / 2 + (to[1] - from[1]) / 8, (from[1] + to[1]) / 2 - (to[0] - from[0]) / 8];
        const done = (view.time - move.start) / (move.end - move.start);
        const [cx, cy] = from.map((_, i) => (1 - done) ** 2 * from[i] + 2 * done * (1 - done) * bend[i] + done ** 2 * to[i]);
        addShape(flights, 'path', { class: move.kind, d: `M${from} Q${bend} ${to}` });
        addShape(flights, 'circle', { class: move.kind, cx, cy, r: 5 });
    }
    return arcs.length;
}

function drawMoves() {
    const body = byId('moves', HTMLElement);
    const shown = view.listed.slice(view.firstRow, view.firstRow + PAGE_ROWS);
    body.replaceChildren();
    for (const move of shown) {
        const row = add(body, 'tr', isFlying(move) ? 'flying' : '');
        const cells = [showTime(move.start), showTime(move.end - move.start), move.kind, `${move.data}/${move.shard}`,
            move.from, move.to, showBytes(move.bytes), move.reason];
        for (const text of cells) add(row, 'td', '', text);
        row.addEventListener('click', () => seek((move.start + move.end) / 2));
    }
    const last = view.firstRow + shown.length;
    say('move-count', last ? `${view.firstRow + 1} to ${last} of ${view.listed.length}. Click one to see it.` : 'None.');
    byId('earlier', HTMLButtonElement).disabled = view.firstRow === 0;
    byId('later', HTMLButtonElement).disabled = last === view.listed.length;
}

function filterMoves() {
    const [node, data] = [nodeFilter.value, dataFilter.value];
    view.listed = moves.filter(move =>
        (!node || [move.from, move.to, move.sender].includes(node)) && (!data || move.data === data));
    turnPage(-view.firstRow);
}

/** @param {number} rows */
function turnPage(rows) {
    view.firstRow += rows;
    drawMoves();
}

/** @param {number} time */
function seek(time) {
    view.time = Math.min(Math.max(time, 0), replay.end);
    slider.value = String((view.time / (replay.end || 1)) * steps);
    const frame = replay.frames.findLast(each => each.time <= view.time) ?? replay.frames[0];
    const event = replay.events.findLast(each => each.time <= view.time);
    drawNodes(frame);
    const drawn = drawFlights();
    drawMoves();
    say('clock', showTime(view.time));
    say('status', `Transfers drawn: ${drawn}. At the sample of ${showTime(frame.time)}: ${frame.transfers} in flight, ` +
        `${frame.missing} copies missing, ${frame.unreadable} shards unreadable` +
        (frame.limit === null ? '.' : `; the limit is ${frame.limit}.`));
    say('event', event ? `Last event, at ${showTime(event.time)}: ${event.text}` : 'No event yet.');
}

function togglePlay() {
    const wasPlaying = view.timer !== 0;
    clearInterval(view.timer);
    if (!wasPlaying && view.time >= replay.end) seek(0);
    view.timer = wasPlaying ? 0 : setInterval(() => {
        seek(view.time + replay.end / steps);
        if (view.time >= replay.end) togglePlay();
    }, PLAY_STEP_MS);
    say('play', wasPlaying ? 'Play' : 'Pause');
}

/** @param {HTMLSelectElement} filter @param {Iterable<string>} names */
function offer(filter, names) {
    const order = new Intl.Collator(undefined, { numeric: true });
    for (const name of [...new Set(names)].sort(order.compare)) filter.add(new Option(name, name));
    filter.addEventListener('change', filterMoves);
}

offer(nodeFilter, tiles.keys());
offer(dataFilter, moves.map(move => move.data));
for (const step of new Set(replay.events.map(event => Math.ceil((event.time / (replay.end || 1)) * steps))))
    byId('event-times', HTMLElement).append(new Option('', String(step)));
say('peak-load', `${showBytes(peakLoad)}/s`);
slider.addEventListener('input', () => seek((Number(slider.value) / steps) * replay.end));
byId('play', HTMLElement).addEventListener('click', togglePlay);
byId('earlier', HTMLElement).addEventListener('click', () => turnPage(-PAGE_ROWS));
byId('later', HTMLElement).addEventListener('click', () => turnPage(PAGE_ROWS));
addEventListener('resize', drawFlights);
seek(Number(new URLSearchParams(location.hash.slice(1)).get('t')) || 0);
