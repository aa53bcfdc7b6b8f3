// One layer's bytes by time and rank, with the totals of each time above and of each rank beside.
import {make} from '../../page/dom.js';
import {bytes, count, largest, roundStep, seconds, terse} from '../../page/format.js';
import {colour, onThemeChange} from '../../page/theme.js';

const MARGIN = {left: 62, top: 54, right: 70, bottom: 62};
const TOTALS_SIZE = 42;

/** Of the scale's ends, so that neither stray bytes nor slight differences take all colours. */
const WIDEST_RATIO = 4096;
const NARROWEST_RATIO = 16;

/** The theme's colours from least to most, as red, green and blue. */
function heatColours() {
    const stops = colour('heat').split(' ').map(
        hex => [1, 3, 5].map(at => parseInt(hex.slice(at, at + 2), 16)));

    return Array.from({length: 256}, (_, level) => {
        const place = level / 256 * (stops.length - 1);
        const [from, to] = stops.slice(Math.floor(place));

        return from.map((value, index) => Math.round(value + (to[index] - value) * (place % 1)));
    });
}

export class HeatmapView {
    /** @param {Heatmap} map */
    constructor(map) {
        this.map = map;
        this.cells = map.read;
        this.binTotals = [0];
        this.rowTotals = [0];
        this.plot = {width: 0, height: Math.min(Math.max(map.rows * 22, 44), 256)};
        this.cursor = {bin: 0, row: 0};

        this.canvas = make('canvas', {
            tabindex: '0',
            role: 'img',
            'aria-label': `${map.layer} bytes by time and rank; the arrow keys read its cells`,
        });
        this.canvas.style.height = `${MARGIN.top + this.plot.height + MARGIN.bottom}px`;
        this.tip = make('div', {class: 'tip', role: 'status', hidden: ''});
        this.element = make('div', 'heatmap', this.canvas, this.tip);
        this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));

        this.canvas.addEventListener('pointermove', event => this.point(event));
        this.canvas.addEventListener('keydown', event => this.step(event));
        for (const name of ['pointerleave', 'blur'])
            this.canvas.addEventListener(name, () => this.showTip(-1, -1));
        new ResizeObserver(() => this.draw()).observe(this.element);
        onThemeChange(() => this.draw());
    }

    /** @param {string} direction 'read', 'written', or anything else for both */
    show(direction) {
        const {read, written, bins, rows} = this.map;

        this.cells = read.map((value, index) => (direction === 'written' ? 0 : value) +
                                                (direction === 'read' ? 0 : written[index]));
        this.binTotals = Array(bins).fill(0);
        this.rowTotals = Array(rows).fill(0);
        this.cells.forEach((value, index) => {
            this.binTotals[index % bins] += value;
            this.rowTotals[Math.floor(index / bins)] += value;
        });
        this.draw();
    }

    draw() {
        const {canvas, pen, plot} = this;

        plot.width = canvas.clientWidth - MARGIN.left - MARGIN.right;
        if (plot.width <= 0)
            return;

        canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
        canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.translate(MARGIN.left, MARGIN.top);
        pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
        pen.textBaseline = 'middle';

        this.drawCells();
        this.drawTotals();
        this.drawAxes();
    }

    /** Fuller cells are drawn last, so that none is lost where several share a pixel. */
    drawCells() {
        const {pen, plot, cells} = this;
        const {bins, rows} = this.map;
        const colours = heatColours().map(rgb => `rgb(${rgb})`);
        const most = largest(cells);
        const least = Math.max(most / WIDEST_RATIO, cells.reduce(
            (low, value) => value ? Math.min(low, value) : low, most / NARROWEST_RATIO));
        const range = Math.log(most / least);
        const levels = colours.map(() => /** @type {number[]} */ ([]));
        const snap = (/** @type {number} */ at) =>
            Math.floor(at * devicePixelRatio) / devicePixelRatio;

        pen.fillStyle = colour('page');
        pen.fillRect(0, 0, plot.width, plot.height);
        cells.forEach((value, index) => {
            const share = Math.log(Math.max(value / least, 1)) / range;

            if (value)
                levels[Math.round(255 * share)].push(index);
        });

        levels.forEach((indices, level) => {
            pen.fillStyle = colours[level];
            for (const index of indices) {
                const [bin, row] = [index % bins, Math.floor(index / bins)];
                const [x, right] = [bin, bin + 1].map(edge => snap(edge * plot.width / bins));
                const [y, bottom] = [row, row + 1].map(edge => snap(edge * plot.height / rows));

                pen.fillRect(x, y, Math.max(right - x, 1), Math.max(bottom - y, 1));
            }
        });
        if (most)
            this.drawScale(colours, least, most);
    }

    /** @param {string[]} colours @param {number} least @param {number} most */
    drawScale(colours, least, most) {
        const {pen, plot} = this;
        const [width, y] = [96, plot.height + 50];
        const x = plot.width - width;

        for (let at = 0; at < width; at++) {
            pen.fillStyle = colours[Math.floor(at * colours.length / width)];
            pen.fillRect(x + at, y - 5, 1.5, 10);
        }
        this.label(`up to ${bytes(least)}`, x - 6, y, 'right');
        this.label(bytes(most), x + width + 6, y, 'left');
    }

    drawTotals() {
        const {pen, plot, binTotals, rowTotals} = this;
        const [mostInBin, mostInRow] = [largest(binTotals), largest(rowTotals)];
        const [width, height] = [plot.width / binTotals.length, plot.height / rowTotals.length];

        pen.fillStyle = colour('other');
        binTotals.forEach((total, bin) => total && pen.fillRect(
            bin * width, -4, Math.max(width - 1, 1),
            -Math.max(TOTALS_SIZE * total / mostInBin, 1)));
        rowTotals.forEach((total, row) => total && pen.fillRect(
            plot.width + 4, row * height, Math.max(TOTALS_SIZE * total / mostInRow, 1),
            Math.max(height - 1, 1)));

        this.label(bytes(mostInBin), -6, -TOTALS_SIZE - 2, 'right');
        this.label(bytes(mostInRow), plot.width + 8, -10, 'left');
    }

    drawAxes() {
        const {pen, plot, map} = this;
        const span = map.bins * map.bin_seconds;
        const timeStep = roundStep(span, Math.max(plot.width / 90, 2));
        const rankStep = Math.max(roundStep(map.ranks, plot.height / 22), 1);

        for (let step = 0; step * timeStep <= span * 1.0001; step++) {
            const x = step * timeStep / span * plot.width;

            this.label(terse(seconds(step * timeStep)), x, plot.height + 14, 'center');
            pen.fillRect(Math.round(x), plot.height, 1, 4);
        }
        for (let rank = 0; rank < map.ranks; rank += rankStep)
            this.label(count(rank), -6, (rank + 0.5) / map.ranks_per_row / map.rows * plot.height,
                       'right');

        this.label('time since the start', plot.width / 2, plot.height + 31, 'center');
        pen.rotate(-Math.PI / 2);
        this.label('rank', -plot.height / 2, 8 - MARGIN.left, 'center');
    }

    /** @param {string} text @param {number} x @param {number} y @param {CanvasTextAlign} side */
    label(text, x, y, side) {
        this.pen.fillStyle = colour('faint');
        this.pen.textAlign = side;
        this.pen.fillText(text, x, y);
    }

    /** @param {PointerEvent} event */
    point(event) {
        const {plot, map} = this;

        this.showTip(Math.floor((event.offsetX - MARGIN.left) / plot.width * map.bins),
                     Math.floor((event.offsetY - MARGIN.top) / plot.height * map.rows));
    }

    /** @param {KeyboardEvent} event */
    step(event) {
        /** @type {Record<string, number[]>} */
        const moves = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};
        const move = moves[event.key];
        const size = this.tip.hidden ? 0 : event.shiftKey ? 10 : 1;
        const within = (/** @type {number} */ at, /** @type {number} */ end) =>
            Math.min(Math.max(at, 0), end - 1);

        if (move) {
            event.preventDefault();
            this.showTip(within(this.cursor.bin + size * move[0], this.map.bins),
                         within(this.cursor.row + size * move[1], this.map.rows));
        }
    }

    /**
     * Outside the map, it hides the tip.
     * @param {number} bin @param {number} row
     */
    showTip(bin, row) {
        const {map, plot, tip} = this;
        const first = row * map.ranks_per_row;
        const last = Math.min(first + map.ranks_per_row, map.ranks) - 1;
        const x = MARGIN.left + (bin + 0.5) / map.bins * plot.width;

        tip.hidden = bin < 0 || row < 0 || bin >= map.bins || row >= map.rows;
        if (tip.hidden)
            return;

        this.cursor = {bin, row};
        tip.textContent = [
            `${first < last ? `ranks ${first} to ${last}` : `rank ${first}`}, ${
                seconds(bin * map.bin_seconds)} to ${seconds((bin + 1) * map.bin_seconds)}`,
            `read ${bytes(map.read[row * map.bins + bin])}, wrote ${
                bytes(map.written[row * map.bins + bin])}`,
            `all ranks then: ${bytes(this.binTotals[bin])}`,
            `this row in all: ${bytes(this.rowTotals[row])}`,
        ].join('\n');
        tip.style.left = `${Math.max(Math.min(x, this.canvas.clientWidth - tip.offsetWidth), 0)}px`;
        tip.style.top = `${MARGIN.top + (row + 0.5) / map.rows * plot.height + 14}px`;
    }
}
