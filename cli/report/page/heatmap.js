// One layer's bytes by time and rank, with the totals of each time above and of each rank beside.
import {bytes, clamp, count, largest, roundStep, seconds} from '../../page/format.js';
import {Plot} from '../../page/plot.js';
import {colour} from '../../page/theme.js';

const TOTALS_SIZE = 42;

/** In pixels. Each row has a whole number of them, so that the pointer can reach every one. */
const ROW_HEIGHTS = {least: 1, most: 22, alone: 44, together: 256};

/** The pointer may miss the first or last row by so many pixels. */
const POINTER_SLACK = 4;

/** Of the scale's ends, so that neither stray bytes nor slight differences take all colours. */
const WIDEST_RATIO = 4096;
const NARROWEST_RATIO = 16;

/** The theme's colours from least to most. */
function heatColours() {
    const stops = colour('heat').split(' ').map(
        hex => [1, 3, 5].map(at => parseInt(hex.slice(at, at + 2), 16)));

    return Array.from({length: 256}, (_, level) => {
        const place = level / 256 * (stops.length - 1);
        const [from, to] = stops.slice(Math.floor(place));

        return `rgb(${from.map(
            (value, index) => Math.round(value + (to[index] - value) * (place % 1)))})`;
    });
}

/** @param {number} rows */
function rowHeight(rows) {
    const {least, most, alone, together} = ROW_HEIGHTS;

    return rows === 1 ? alone : clamp(Math.floor(together / rows), least, most);
}

export class HeatmapView extends Plot {
    /** @param {Heatmap} map */
    constructor(map) {
        super(`${map.layer} bytes by time and rank`, {start: 0, end: map.span},
              {top: 54, height: map.rows * rowHeight(map.rows), bottom: 62});
        this.map = map;
        this.columns = map.bins;
        this.rows = map.rows;
        this.cells = map.read;
        this.binTotals = [0];
        this.rowTotals = [0];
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

    /**
     * The last bin ends with the run.
     * @param {number} bin
     */
    startOf(bin) {
        return Math.min(bin * this.map.bin_seconds, this.map.span);
    }

    paint() {
        const {map, frame} = this;
        const rankStep = Math.max(roundStep(map.ranks, frame.height / 22), 1);
        const edges = Array.from({length: map.bins + 1}, (_, bin) =>
            Math.floor(this.xOf(this.startOf(bin)) * devicePixelRatio) / devicePixelRatio);

        this.drawCells(edges);
        this.drawTotals(edges);
        for (let rank = 0; rank < map.ranks; rank += rankStep)
            this.label(count(rank), -6, (rank + 0.5) / map.ranks_per_row * rowHeight(map.rows),
                       'right');
        this.sideLabel('rank');
    }

    /**
     * Fuller cells are drawn last, so that none is lost where several share a pixel.
     * @param {number[]} edges
     */
    drawCells(edges) {
        const {pen, cells} = this;
        const {bins, rows} = this.map;
        const height = rowHeight(rows);
        const colours = heatColours();
        const most = largest(cells);
        const least = Math.max(most / WIDEST_RATIO, cells.reduce(
            (low, value) => value ? Math.min(low, value) : low, most / NARROWEST_RATIO));
        const range = Math.log(most / least);
        const levels = colours.map(() => /** @type {number[]} */ ([]));

        pen.fillStyle = colour('page');
        pen.fillRect(0, 0, this.width, this.frame.height);
        cells.forEach((value, index) => {
            if (value)
                levels[Math.round(255 * Math.log(Math.max(value / least, 1)) / range)].push(index);
        });

        levels.forEach((indices, level) => {
            pen.fillStyle = colours[level];
            for (const index of indices) {
                const bin = index % bins;

                pen.fillRect(edges[bin], Math.floor(index / bins) * height,
                             Math.max(edges[bin + 1] - edges[bin], 1), height);
            }
        });
        if (most)
            this.drawScale(colours, `up to ${bytes(least)}`, bytes(most));
    }

    /** @param {number[]} edges */
    drawTotals(edges) {
        const {pen, binTotals, rowTotals} = this;
        const [mostInBin, mostInRow] = [largest(binTotals), largest(rowTotals)];
        const height = rowHeight(rowTotals.length);

        pen.fillStyle = colour('other');
        binTotals.forEach((total, bin) => total && pen.fillRect(
            edges[bin], -4, Math.max(edges[bin + 1] - edges[bin] - 1, 1),
            -Math.max(TOTALS_SIZE * total / mostInBin, 1)));
        rowTotals.forEach((total, row) => total && pen.fillRect(
            this.width + 4, row * height, Math.max(TOTALS_SIZE * total / mostInRow, 1),
            Math.max(height - 1, 1)));

        this.label(bytes(mostInBin), -6, -TOTALS_SIZE - 2, 'right');
        this.label(bytes(mostInRow), this.width + 8, -10, 'left');
    }

    /** @param {number} x @param {number} y */
    cellAt(x, y) {
        const {height} = this.frame;

        if (x > this.width || y < -POINTER_SLACK || y >= height + POINTER_SLACK)
            return undefined;
        return {column: Math.floor(x / this.xOf(this.map.bin_seconds)),
                row: Math.floor(clamp(y, 0, height - 1) / rowHeight(this.rows))};
    }

    /** @param {import('../../page/plot.js').Cell} cell */
    describe({column, row}) {
        const {map} = this;
        const first = row * map.ranks_per_row;
        const last = Math.min(first + map.ranks_per_row, map.ranks) - 1;

        return [
            `${first < last ? `ranks ${first} to ${last}` : `rank ${first}`}, ${
                seconds(this.startOf(column))} to ${seconds(this.startOf(column + 1))}`,
            `read ${bytes(map.read[row * map.bins + column])}, wrote ${
                bytes(map.written[row * map.bins + column])}`,
            `all ranks then: ${bytes(this.binTotals[column])}`,
            `this row in all: ${bytes(this.rowTotals[row])}`,
        ];
    }
}
