// The replay's clock, and the ways in which the view changes. replay.c joins the replay_*.js files and this one.
/* exported jump */
'use strict';

const PLAY_STEP_MS = 40;

const slider = byId('time', HTMLInputElement);
const steps = Number(slider.max);
let playTimer = 0;

function drawTime() {
    const clock = view.time >= replay.end ? replay.endText : showClock(view.time);
    slider.value = String(Math.round((view.time / (replay.end || 1)) * steps));
    slider.ariaValueText = clock;
    say('clock', clock);
    if (replay.events[eventList.selectedIndex - 1]?.time !== view.time)
        eventList.selectedIndex = replay.events.findIndex(event => event.time === view.time) + 1;
    drawStage();
    markFlyingRows();
}

function drawView() {
    drawMoves();
    drawTime();
}

/** @param {Partial<typeof view>} change */
function go(change) {
    Object.assign(view, change);
    drawView();
    writeAddress();
}

function pause() {
    clearInterval(playTimer);
    playTimer = 0;
    say('play', 'Play');
}

/** Goes to a moment and stays there. @param {Partial<typeof view>} change */
function jump(change) {
    pause();
    go(change);
}

function play() {
    endSliding();
    if (view.time >= replay.end) view.time = 0;
    say('play', 'Pause');
    playTimer = setInterval(() => {
        view.time = Math.min(Math.ceil((view.time + replay.end / steps) * 1000) / 1000, replay.end);
        if (view.time >= replay.end) jump({});
        else drawTime();
    }, PLAY_STEP_MS);
}

/** A step that is the nearest to an event stands for that event's very time. @param {number} step */
function timeOfStep(step) {
    if (step === 0 || step === steps) return step && replay.end;
    const event = replay.events.findLast(each => Math.round((each.time / replay.end) * steps) === step);
    return event?.time ?? Math.round((step / steps) * replay.end * 1000) / 1000;
}

function followAddress() {
    pause();
    const hasView = readAddress();
    drawView();
    // An entry that the page made has a state, and the browser restores its scrolling.
    if (hasView && history.state === null) byId('replay', HTMLElement).scrollIntoView();
}

slider.addEventListener('input', () => {
    view.time = timeOfStep(Number(slider.value));
    drawTime();
});
slider.addEventListener('change', writeAddressSoon);
byId('play', HTMLElement).addEventListener('click', () => (playTimer ? jump({}) : play()));
addEventListener('resize', () => {
    drawMarks();
    drawStage();
});
addEventListener('hashchange', followAddress);
drawMarks();
followAddress();
