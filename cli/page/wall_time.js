// Where a run's wall time went: as one bar, and over time with its phases.
import {bar, legend, make, note} from './dom.js';
import {count, percent, seconds, sum} from './format.js';
import {Plot} from './plot.js';
import {colour} from './theme.js';

/** The keys of `waits`, which also name their colours. The first three are stalls. */
const WAIT_WORDS = Object.entries({
    file_calls: 'stalled on files',
    helpers_io: "stalled on helpers' I/O",
    page_faults: 'stalled on page faults',
    other_ranks: 'waiting for other ranks',
    sockets: 'waiting on sockets',
    other: 'other waits',
    stops: "the tracer's stops",
    sleep: 'asleep',
    computing: 'computing',
});

/** Of the run; a kind with less is drawn, and has no words. */
const LEAST_TOLD_SHARE = 0.005;

const MOST_DRAWN_PHASES = 10;
const WAITS_HEIGHT = 130;
const LANE = {height: 38, top: 21, thickness: 15};

/** @typedef {{colour: string, words: string, time: number}} TimePart */

/**
 * Without an observer, only the time in calls is known.
 * @param {Summary} summary @returns {TimePart[]}
 */
function timeParts({waits, run_time, stall_time, late_rank_time}) {
    const known = waits ?
        WAIT_WORDS.map(([key, words]) => ({colour: key, words, time: waits[key]})) : [
            {colour: 'file_calls', words: 'in file calls', time: stall_time},
            {colour: 'other_ranks', words: 'in them, but waiting for other ranks',
             time: Math.min(late_rank_time, run_time - stall_time)}];

    return [...known, {colour: 'hover', words: waits ? 'not observed' : 'the rest',
                       time: run_time - sum(known.map(part => part.time))}]
        .filter(part => part.time > 0);
}

/** @param {TimePart[]} parts @param {number} runTime */
function partsLegend(parts, runTime) {
    return make('p', 'parts', legend(
        parts.filter(part => part.time >= LEAST_TOLD_SHARE * runTime).map(part => [
            `${part.words} ${seconds(part.time)} (${percent(part.time / runTime)})`,
            part.colour])));
}

/** @param {Summary} summary */
function wallTimeNote({waits, observed, stall_time, run_time}) {
    if (!waits)
        return 'No observer watched the job, so the rest may be computing or other waits.';

    const stalled = sum(WAIT_WORDS.slice(0, 3).map(([key]) => waits[key]));

    return [stall_time - stalled > 0.02 * run_time && "The bar is the ranks' mean. The job waits " +
                `for the slowest, and so stalled for ${seconds(stall_time)}.`,
            observed === 'partly' && 'The observer saw only some of the job.']
        .filter(Boolean).join(' ');
}

/**
 * @param {Summary} summary
 * @param {number} whole the seconds that the full width stands for
 */
export function wallTimeBar(summary, whole = summary.run_time) {
    const {run_time, hidden_time} = summary;
    const parts = timeParts(summary);
    const hidden = {colour: 'hidden', words: 'hidden I/O, which held nobody up,',
                    time: hidden_time};
    const remark = wallTimeNote(summary);
    const scaled = (/** @type {TimePart[]} */ some, /** @type {string} */ kind) => {
        const element = bar(some.map(part => [part.time / run_time, part.colour]),
                            some.map(part => `${part.words} ${seconds(part.time)}`).join(', '));

        element.classList.add(kind);
        element.style.width = `${100 * run_time / whole}%`;
        return element;
    };

    return run_time > 0 && make('div', 'wall-time',
        scaled(parts, 'thick'), partsLegend(parts, run_time),
        ...hidden_time >= LEAST_TOLD_SHARE * run_time ?
            [scaled([hidden], 'thin'), partsLegend([hidden], run_time)] : [],
        remark && note(remark));
}

/**
 * Each lane is a stretch of time under the waits.
 * @typedef {object} Lane
 * @property {string} name @property {string} colour @property {number[]} seconds
 * @property {number} start @property {number} end
 */

/** @param {Summary} summary @returns {Lane[]} */
function lanesOf({wait_timeline, hidden_time, run_time, phases}) {
    const hidden = wait_timeline && hidden_time >= LEAST_TOLD_SHARE * run_time ?
        [{name: 'hidden I/O', colour: 'hidden', seconds: wait_timeline.hidden, start: 0,
          end: run_time}] : [];
    const drawn = phases.slice(0, MOST_DRAWN_PHASES).filter(phase => phase.time > 0);

    return [...hidden, ...drawn.sort((a, b) => a.start - b.start).map(phase => ({
        name: `phase ${phase.name}${phase.is_placed ? '' : ', at unknown times within this span'}`,
        colour: 'link', seconds: phase.timeline, start: phase.start, end: phase.end}))];
}

class WaitsPlot extends Plot {
    /** @param {Summary} summary @param {Lane[]} lanes @param {number} span */
    constructor({wait_timeline, run_time}, lanes, span) {
        const waitsHeight = wait_timeline ? WAITS_HEIGHT : 0;

        super('wall time by what the job did', {start: 0, end: span},
              {top: 8, height: waitsHeight + lanes.length * LANE.height + 2, bottom: 40});
        this.waits = wait_timeline ? WAIT_WORDS.map(
            ([key, words]) => ({name: words, colour: key, seconds: wait_timeline[key]})) : [];
        this.lanes = lanes;
        this.waitsHeight = waitsHeight;
        this.columns = [...this.waits, ...lanes][0].seconds.length;
        this.binSeconds = run_time / this.columns;
    }

    paint() {
        for (let bin = 0; bin < this.columns; bin++)
            this.drawWaits(bin);
        if (this.waitsHeight) {
            this.label('100%', -6, 0, 'right');
            this.label('50%', -6, this.waitsHeight / 2, 'right');
            this.label('0', -6, this.waitsHeight, 'right');
        }
        this.lanes.forEach((lane, index) =>
            this.drawLane(lane, this.waitsHeight + index * LANE.height));
    }

    /** @param {number} bin */
    drawWaits(bin) {
        const [left, right] = [bin, bin + 1].map(
            edge => Math.round(this.xOf(edge * this.binSeconds)));
        let y = this.waitsHeight;

        for (const kind of this.waits) {
            const height = Math.min(kind.seconds[bin] / this.binSeconds * this.waitsHeight, y);

            y -= height;
            this.pen.fillStyle = colour(kind.colour);
            this.pen.fillRect(left, y, right - left, height);
        }
    }

    /**
     * It is as high as it was busy, on a line from its start to its end.
     * @param {Lane} lane @param {number} top
     */
    drawLane(lane, top) {
        const {pen} = this;
        const y = top + LANE.top;
        const [first, last] = [this.xOf(lane.start), this.xOf(lane.end)];
        const fits = first + pen.measureText(lane.name).width < this.width;

        this.label(lane.name, fits ? first : Math.max(last, pen.measureText(lane.name).width),
                   y - 8, fits ? 'left' : 'right', 'text');
        pen.fillStyle = colour(lane.colour);
        pen.fillRect(first, y + LANE.thickness - 1, Math.max(last - first, 2), 1);

        lane.seconds.forEach((time, bin) => {
            const start = Math.max(bin * this.binSeconds, lane.start);
            const end = Math.min((bin + 1) * this.binSeconds, lane.end);
            const [left, right] = [start, end].map(edge => Math.round(this.xOf(edge)));
            const share = end > start ? Math.min(time / (end - start), 1) : 0;

            pen.fillRect(left, y + LANE.thickness, Math.max(right - left, 1),
                         -share * LANE.thickness);
        });
    }

    /** @param {number} x @param {number} y */
    cellAt(x, y) {
        return {column: Math.floor(x / this.xOf(this.binSeconds)),
                row: Math.floor(y / this.frame.height)};
    }

    /** @param {import('./plot.js').Cell} cell */
    centreOf({column}) {
        return {x: this.xOf((column + 0.5) * this.binSeconds), y: this.frame.height / 3};
    }

    /** @param {import('./plot.js').Cell} cell */
    describe({column}) {
        return [`${seconds(column * this.binSeconds)} to ${
                    seconds((column + 1) * this.binSeconds)}`,
                ...[...this.waits, ...this.lanes]
                    .map(row => ({name: row.name, share: row.seconds[column] / this.binSeconds}))
                    .filter(({share}) => share >= LEAST_TOLD_SHARE)
                    .map(({name, share}) => `${name}: ${percent(share)}`)];
    }
}

/**
 * False if the log has neither waits nor phases.
 * @param {Summary} summary @param {number} span the seconds that the axis has
 */
export function wallTimePlot(summary, span = summary.run_time) {
    const {wait_timeline: waits, run_time, phase_count} = summary;
    const lanes = lanesOf(summary);

    return run_time > 0 && Boolean(waits || lanes.length) && make('div', 'waits',
        waits && make('p', 'parts', legend(timeParts(summary)
            .filter(part => part.colour in waits && part.time >= LEAST_TOLD_SHARE * run_time)
            .map(part => [part.words, part.colour]))),
        new WaitsPlot(summary, lanes, span).element,
        phase_count > MOST_DRAWN_PHASES &&
            note(`These are the ${MOST_DRAWN_PHASES} longest of ${count(phase_count)} phases.`));
}
