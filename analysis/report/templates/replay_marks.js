// The run's events, as labelled marks under the slider and as a list.
/* exported drawMarks, eventList */
'use strict';

const MARK_WIDTH_PX = 120;
const MARK_LANES = 5;
/** The middle of the slider's thumb stops this far from either end. */
const THUMB_RADIUS_PX = 8;

const eventList = byId('event-list', HTMLSelectElement);

/** @param {RunEvent} event */
function describeEvent(event) {
    return `${showClock(event.time)}: ${event.text}`;
}

/** @param {RunEvent} event */
function isOfScenario(event) {
    return !event.isNotice || event.text.startsWith('end of ');
}

/** The scenario's events take their places first. One that finds no room joins the nearest mark. @param {number} width */
function placeMarks(width) {
    /** @type {{x: number, left: number, lane: number, events: RunEvent[]}[]} */
    const marks = [];
    for (const event of replay.events.toSorted((a, b) => Number(isOfScenario(b)) - Number(isOfScenario(a)))) {
        const x = THUMB_RADIUS_PX + (event.time / (replay.end || 1)) * (width - 2 * THUMB_RADIUS_PX);
        const left = x + MARK_WIDTH_PX > width ? x - MARK_WIDTH_PX : x;
        const taken = marks.filter(mark => Math.abs(mark.left - left) < MARK_WIDTH_PX).map(mark => mark.lane);
        const lane = [...Array(MARK_LANES).keys()].find(each => !taken.includes(each));
        const [nearest] = marks.toSorted((a, b) => Math.abs(a.x - x) - Math.abs(b.x - x));
        if (lane === undefined || nearest?.events[0].time === event.time) nearest.events.push(event);
        else marks.push({ x, left, lane, events: [event] });
    }
    return marks.sort((a, b) => a.x - b.x);
}

function drawMarks() {
    const strip = byId('marks', HTMLElement);
    strip.replaceChildren();
    for (const { x, left, lane, events } of placeMarks(Math.max(strip.clientWidth, 2 * MARK_WIDTH_PX))) {
        const mark = add(strip, 'button', left < x ? 'mark leftward' : 'mark');
        add(mark, 'span', 'text', events[0].text);
        if (events.length > 1) add(mark, 'span', '', `+${events.length - 1}`);
        mark.title = mark.ariaLabel = events.slice(0, 10).map(describeEvent).join('\n');
        Object.assign(mark.style, { marginLeft: `${left}px`, width: `${MARK_WIDTH_PX}px`, gridRow: lane + 1 });
        mark.addEventListener('click', () => jump({ time: events[0].time }));
    }
}

for (const event of replay.events) eventList.add(new Option(describeEvent(event)));
eventList.addEventListener('change', () => jump({ time: replay.events[eventList.selectedIndex - 1]?.time ?? 0 }));
byId('event-choice', HTMLElement).hidden = replay.events.length === 0;
