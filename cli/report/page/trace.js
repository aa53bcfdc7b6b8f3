// A file's traced calls: their offsets against time, coloured by rank.
import {chooseTyped, follow} from '../../page/address.js';
import {card, make, note} from '../../page/dom.js';
import {bytes, count, counted, largest, roundBytesStep, seconds, terse} from '../../page/format.js';
import {Plot} from '../../page/plot.js';
import {colour} from '../../page/theme.js';
import {rankTest} from './ranks.js';

/** @typedef {{rank: number, isWrite: boolean, start: number, end: number, offset: number,
 *             bytes: number}} Call */

/** In pixels: the least that a call is drawn as, and how near the pointer must come. */
const MARK_SIZES = {few: 4, many: 2};
const MARK_REACH = 12;

const FEW_CALLS = 2000;

const RANK_COLOURS = Array.from({length: 64}, (_, at) => `hsl(${250 - 4 * at}, 70%, 54%)`);

class TracePlot extends Plot {
    /**
     * @param {string} label @param {Call[]} calls
     * @param {{start: number, end: number}} time @param {number} lastRank
     */
    constructor(label, calls, time, lastRank) {
        super(`${label}, by offset, time and rank`, time, {top: 10, height: 240, bottom: 62});
        this.all = calls.sort((a, b) => a.start - b.start);
        this.calls = calls;
        this.lastRank = lastRank;
        this.extent = largest(calls.map(call => call.offset + call.bytes)) || 1;
    }

    /** @param {(rank: number) => boolean} isShown */
    show(isShown) {
        this.calls = this.all.filter(call => isShown(call.rank));
        this.columns = this.calls.length;
        this.draw();
    }

    /** @param {Call} call */
    markOf(call) {
        const least = this.calls.length > FEW_CALLS ? MARK_SIZES.many : MARK_SIZES.few;
        const x = this.xOf(call.start);
        const height = Math.max(call.bytes / this.extent * this.frame.height, least);

        return {x, y: (1 - call.offset / this.extent) * this.frame.height - height, height,
                width: Math.max(this.xOf(call.end) - x, least)};
    }

    paint() {
        const {pen, extent, frame, lastRank} = this;
        const step = roundBytesStep(extent, 6);

        pen.fillStyle = colour('page');
        pen.fillRect(0, 0, this.width, frame.height);
        for (const call of this.calls) {
            const {x, y, width, height} = this.markOf(call);
            const share = Math.max(call.rank, 0) / (lastRank || 1);

            pen.fillStyle = RANK_COLOURS[Math.round(share * (RANK_COLOURS.length - 1))];
            pen.fillRect(x, y, width, height);
        }

        for (let offset = 0; offset <= extent; offset += step)
            this.label(terse(bytes(offset)), -6, (1 - offset / extent) * frame.height, 'right');
        if (lastRank > 0)
            this.drawScale(RANK_COLOURS, 'rank 0', `${lastRank}`);
    }

    /**
     * Of calls that are equally near, the last is drawn on top.
     * @param {number} x @param {number} y
     */
    cellAt(x, y) {
        let nearest = {column: -1, distance: MARK_REACH};

        this.calls.forEach((call, column) => {
            const mark = this.markOf(call);
            const distance = Math.hypot(Math.max(mark.x - x, x - mark.x - mark.width, 0),
                                        Math.max(mark.y - y, y - mark.y - mark.height, 0));

            if (distance <= nearest.distance)
                nearest = {column, distance};
        });
        return {column: nearest.column, row: 0};
    }

    /** @param {import('../../page/plot.js').Cell} cell */
    centreOf({column}) {
        const {x, y, width, height} = this.markOf(this.calls[column]);

        return {x: x + width / 2, y: y + height / 2};
    }

    /** @param {import('../../page/plot.js').Cell} cell */
    describe({column}) {
        const call = this.calls[column];

        return [`rank ${call.rank} ${call.isWrite ? 'wrote' : 'read'} ${bytes(call.bytes)}`,
                `at offset ${count(call.offset)}`,
                `at ${seconds(call.start)}, in ${seconds(call.end - call.start)}`];
    }
}

/** @param {import('./file.js').Use} use */
function traceRemark({title, traced, drawable, calls}) {
    if (calls.length < drawable)
        return `To keep the page small, ${calls.length ? `a random ${count(calls.length)}` : 'none'
        } of the ${count(drawable)} traced ${title} calls are drawn; iotree parse has all.`;
    return drawable < traced &&
        `${counted(traced - drawable, `traced ${title} call has`, `traced ${title} calls have`)
        } no offset in the log, and can't be drawn.`;
}

/** @param {TracePlot[]} plots */
function rankInput(plots) {
    const input = make('input', {type: 'search', placeholder: 'all; or 3, or 0-7'});

    input.addEventListener('input', () => chooseTyped(input, 'file-ranks'));
    follow('file-ranks', value => {
        input.value = value;
        plots.forEach(plot => plot.show(rankTest(value) || (() => true)));
    });
    return make('div', 'controls', make('label', '', 'Ranks ', input));
}

/**
 * A plot for the reads and one for the writes of each layer, all on one axis.
 * @param {import('./file.js').Use[]} uses
 */
export function traceCard(uses) {
    const calls = uses.flatMap(use => use.calls);
    const start = calls.reduce((first, call) => Math.min(first, call.start), Infinity);
    const time = {start, end: Math.max(largest(calls.map(call => call.end)), start + 1e-6)};
    const lastRank = largest(calls.map(call => call.rank));
    const parts = uses.flatMap(use => ['writes', 'reads'].map(way => ({
        title: `${use.title} ${way}`,
        calls: use.calls.filter(call => call.isWrite === (way === 'writes')),
    }))).filter(part => part.calls.length > 0);
    const plots = parts.map(part => new TracePlot(part.title, part.calls, time, lastRank));

    return uses.some(use => use.traced > 0) && card('Offsets against time',
        ...uses.map(traceRemark).map(remark => remark && note(remark)),
        plots.length > 0 && rankInput(plots),
        ...plots.flatMap((plot, index) => [make('h4', '', parts[index].title), plot.element]));
}
