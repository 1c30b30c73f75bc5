// The table of moves, its filters, and the move that is chosen.
/* exported FILTERS, pageOf, drawMoves, markFlyingRows */
'use strict';

const PAGE_ROWS = 50;
const FILTERS = /** @type {const} */ (['kind', 'node', 'data']);

/** The rows on show. Playing only marks them: a row that was replaced would lose a click, and the focus.
 * @type {Map<Move, HTMLElement>} */
const moveRows = new Map();

function listedMoves() {
    return moves.filter(move => (!view.node || [move.from, move.to, move.sender].includes(view.node)) &&
        (!view.data || move.data === view.data) && (!view.kind || move.kind === view.kind));
}

/** @param {Move} move @returns {number} 0 if the filters hide it */
function pageOf(move) {
    return Math.floor(listedMoves().indexOf(move) / PAGE_ROWS) + 1;
}

/** What the node of the filter did. @param {Move} move */
function roleIn(move) {
    if (move.kind === 'leader') return move.to === view.node ? 'took the lead' : 'gave up the lead';
    if (move.to === view.node) return 'received';
    if (move.kind !== 'move' || move.from !== view.node) return move.sender === view.node ? 'sent the data' : 'kept its copy';
    return move.sender === view.node ? 'sent and gave up its copy' : 'gave up its copy';
}

/** @param {number[]} counts by kind */
function showKinds(counts) {
    return [...KINDS.values()].flatMap((word, i) => (counts[i] ? [showCount(counts[i], word)] : [])).join(', ');
}

/** @param {Move} move */
function chooseMove(move) {
    jump({ move, time: middleOf(move) });
    byId('to-row', HTMLElement).focus({ preventScroll: true });
    byId('replay', HTMLElement).scrollIntoView();
}

function returnToRow() {
    if (!view.move) return;
    if (!pageOf(view.move)) Object.assign(view, { kind: '', node: '', data: '' });
    go({ page: pageOf(view.move) });
    const row = moveRows.get(view.move);
    row?.querySelector('button')?.focus({ preventScroll: true });
    row?.scrollIntoView({ block: 'center' });
}

/** @param {Element} body @param {Move} move */
function addMoveRow(body, move) {
    const row = add(body, 'tr', move === view.move ? 'chosen' : '');
    const name = Object.assign(add(row, 'th'), { scope: 'row' });
    add(name, 'button', '', move.shard).ariaCurrent = String(move === view.move);
    const cells = [showTime(move.start), showTime(move.end - move.start), move.kind, ...(view.node ? [roleIn(move)] : []),
        move.from, move.to, move.sender, showBytes(move.bytes), move.reason];
    for (const text of cells) add(row, 'td', '', text);
    row.addEventListener('click', () => chooseMove(move));
    row.addEventListener('keydown', event => {
        const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
        if (next) event.preventDefault();
        next?.querySelector('button')?.focus();
    });
    moveRows.set(move, row);
}

function markFlyingRows() {
    for (const [move, row] of moveRows) row.classList.toggle('flying', isFlying(move));
}

function drawChosenMove() {
    const { move } = view;
    byId('chosen', HTMLElement).hidden = !move;
    if (move)
        say('chosen-text', `The ${KINDS.get(move.kind)} of ${move.shard}${move.from && ` from ${move.from}`} ` +
            `to ${move.to}, at ${showTime(move.start)}: ${move.reason}`);
}

function drawMoves() {
    const listed = listedMoves();
    const pages = Math.max(Math.ceil(listed.length / PAGE_ROWS), 1);
    view.page = Math.min(Math.max(view.page, 1), pages);
    const first = (view.page - 1) * PAGE_ROWS;
    const body = byId('moves', HTMLElement);
    body.replaceChildren();
    moveRows.clear();
    for (const move of listed.slice(first, first + PAGE_ROWS)) addMoveRow(body, move);

    const kinds = showKinds([...KINDS.keys()].map(kind => listed.filter(move => move.kind === kind).length));
    say('move-count', listed.length ? `Listed: ${kinds}. Page ${view.page} of ${pages}.` : 'Listed: none.');
    say('role', `What ${view.node} did`);
    byId('role', HTMLElement).hidden = !view.node;
    for (const key of FILTERS) byId(`${key}-filter`, HTMLSelectElement).value = view[key];
    // A button that is truly disabled would drop the focus.
    byId('earlier', HTMLElement).ariaDisabled = String(view.page === 1);
    byId('later', HTMLElement).ariaDisabled = String(view.page === pages);
    drawChosenMove();
}

/** @param {typeof FILTERS[number]} key @param {Iterable<string[]>} choices value and label */
function offer(key, choices) {
    const filter = byId(`${key}-filter`, HTMLSelectElement);
    for (const [value, label] of choices) filter.add(new Option(label, value));
    filter.addEventListener('change', () => go({ [key]: filter.value, page: 1 }));
}

/** @param {string[]} names */
function asChoices(names) {
    return [...new Set(names)].sort(new Intl.Collator(undefined, { numeric: true }).compare).map(name => [name, name]);
}

offer('kind', [...KINDS].map(([kind, word], i) => [kind, `${word}s (${replay.kindCounts[i]})`]));
offer('node', asChoices(replay.nodes.map(node => node.name)));
offer('data', asChoices(moves.map(move => move.data)));
say('move-totals', moves.length ? `The run made ${showKinds(replay.kindCounts)}. Choose a row to see it in the replay.`
    : 'The run moved nothing.');
byId('earlier', HTMLElement).addEventListener('click', () => go({ page: view.page - 1 }));
byId('later', HTMLElement).addEventListener('click', () => go({ page: view.page + 1 }));
byId('to-row', HTMLElement).addEventListener('click', returnToRow);
byId('unchoose', HTMLElement).addEventListener('click', () => {
    go({ move: undefined });
    byId('play', HTMLElement).focus();
});
