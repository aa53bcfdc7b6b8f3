// The section on the run over time: its waits and phases, and a heatmap for each layer.
import {menu} from '../../page/address.js';
import {card, make, note, remarkedTitle} from '../../page/dom.js';
import {bytes, seconds, sum} from '../../page/format.js';
import {wallTimePlot} from '../../page/wall_time.js';
import {HeatmapView} from './heatmap.js';

/** @param {Heatmap} map */
function heatmapTitle(map) {
    return remarkedTitle(map.layer,
                         `${bytes(sum(map.read))} read, ${bytes(sum(map.written))} written`);
}

/** @param {Heatmap} map */
function cellWords({bin_seconds, log_bin_seconds, ranks_per_row, is_traced}) {
    return `A cell is ${seconds(bin_seconds)} of ${
        ranks_per_row > 1 ? `${ranks_per_row} ranks added together` : 'one rank'}${
        is_traced ? ', made from the traced calls' : ''}. ${
        log_bin_seconds > bin_seconds ? `The log has bytes only by ${seconds(log_bin_seconds)}, ` +
            "so they are spread evenly between a rank's first and last read, or write. " : ''
    }Colours are logarithmic; the grey bars are totals.`;
}

/** @param {Heatmap[]} heatmaps */
function heatmapCards(heatmaps) {
    const maps = heatmaps.slice().sort((a, b) => a.layer < b.layer ? -1 : 1);
    const views = maps.map(map => new HeatmapView(map));
    const direction = menu(
        'bytes', 'Bytes', [['', 'read and written'], ['read', 'read'], ['written', 'written']],
        value => views.forEach(view => view.show(value)));

    return [make('div', 'controls', direction, make('span', 'note', cellWords(maps[0]))),
            ...views.map(view => card('', heatmapTitle(view.map), view.element))];
}

/** @param {Report} report */
export function timelineSection({heatmaps, summary}) {
    const waits = wallTimePlot(summary, Math.max(summary.run_time, heatmaps[0]?.span || 0));

    return [waits && card('Wall time', waits),
            ...heatmaps.length > 0 ? heatmapCards(heatmaps) :
                [note("The log has no heatmaps or traces, so bytes can't be placed in time.")]];
}
