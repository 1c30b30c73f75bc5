// The run as replay.c wrote it, and the part of it that is in view.
/* exported KINDS, moves, view, isFlying, middleOf, frameAt, presencesAt */
'use strict';

/**
 * @typedef {[presence: number, diskPermille: number, load: number, copies: number, leaders: number]} NodeState
 * @typedef {{time: number, missing: number, unreadable: number, transfers: number, limit: ?string,
 *            nodes: NodeState[]}} Frame
 * @typedef {{name: string, zone: ?string, rack: ?string}} NodeInfo
 * @typedef {[start: number, end: number, kind: number, data: number, shard: number, from: number, to: number,
 *            sender: number, bytes: number, reason: number]} MoveRow  Names are indices into `texts`, or -1.
 * @typedef {{time: number, text: string, isNotice: boolean}} RunEvent
 * @typedef {[time: number, node: number, presence: number]} PresenceChange
 * @typedef {{end: number, endText: string, nodes: NodeInfo[], frames: Frame[], events: RunEvent[], texts: string[],
 *            changes: PresenceChange[], moves: MoveRow[], kindCounts: number[]}} Replay
 * @typedef {typeof moves[0]} Move
 */

/** In the order of MoveKind, with the verdict's word for each. */
const KINDS = new Map([['move', 'move'], ['rebuild', 'rebuild'], ['leader', 'leader transfer'],
    ['cancelled', 'cancelled transfer']]);
const PRESENCES = ['absent', 'up', 'down'];

/** @type {Replay} */
const replay = JSON.parse(byId('replay-data', HTMLScriptElement).text);
const moves = replay.moves
    .toSorted((a, b) => a[0] - b[0])
    .map(([start, end, kind, data, shard, from, to, sender, bytes, reason], index) => ({
        number: index + 1, start, end, bytes, kind: [...KINDS.keys()][kind], data: replay.texts[data],
        shard: `${replay.texts[data]}/${shard}`, from: replay.texts[from] ?? '', to: replay.texts[to] ?? '',
        sender: replay.texts[sender] ?? '', reason: replay.texts[reason],
    }));

/** All that the address holds. An empty filter lets every move through. */
const view = { time: 0, node: '', data: '', kind: '', page: 1, move: /** @type {Move | undefined} */ (undefined) };

/** @param {Move} move */
function isFlying(move) {
    return move.kind !== 'leader' && move.start <= view.time && view.time < move.end;
}

/** @param {Move} move */
function middleOf(move) {
    return Math.round((move.start + move.end) * 500) / 1000;
}

/** @param {number} time */
function frameAt(time) {
    return replay.frames.findLast(frame => frame.time <= time) ?? replay.frames[0];
}

/** Not every failure and return has a sample, so those since the last are added. @param {number} time */
function presencesAt(time) {
    const frame = frameAt(time);
    const presences = frame.nodes.map(state => PRESENCES[state[0]]);
    for (const [when, node, presence] of replay.changes)
        if (frame.time <= when && when <= time) presences[node] = PRESENCES[presence];
    return presences;
}
