package org.roses.bench.measure;

import static java.util.Objects.requireNonNull;

import java.awt.BasicStroke;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.plot.DefaultDrawingSupplier;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;
import org.roses.core.RosesException;

/** A chart with logarithmic axes. */
public final class Plot {
    private static final List<Color> COLORS =
            List.of(new Color(0x777777), new Color(0xE69F00), new Color(0x0072B2), new Color(0xB0234A));

    private final List<String> seriesNames;
    private final String title;
    private final String xLabel;
    private final String yLabel;
    private final Map<String, XYSeries> series = new LinkedHashMap<>();

    /** The colour of a series depends on its index in {@code seriesNames}, even if other series have no points. */
    public Plot(String title, String xLabel, String yLabel, List<String> seriesNames) {
        this.seriesNames = seriesNames;
        this.title = title;
        this.xLabel = xLabel;
        this.yLabel = yLabel;
    }

    public void addPoint(String seriesName, double x, double y) {
        if (x > 0 && y > 0) {
            series.computeIfAbsent(seriesName, XYSeries::new).add(x, y);
        }
    }

    /**
     * Writes the chart to {@code file}. Lines connect the points of the series named {@code connectedSeries}, or of all
     * series if that name is empty.
     */
    public void writePng(Path file, String connectedSeries) {
        XYSeriesCollection dataset = new XYSeriesCollection();
        XYLineAndShapeRenderer renderer = new XYLineAndShapeRenderer();
        series.forEach((seriesName, points) -> {
            int index = dataset.getSeriesCount();
            dataset.addSeries(points);
            renderer.setSeriesPaint(index, COLORS.get(seriesNames.indexOf(seriesName)));
            renderer.setSeriesShape(
                    index, DefaultDrawingSupplier.DEFAULT_SHAPE_SEQUENCE[seriesNames.indexOf(seriesName)]);
            renderer.setSeriesStroke(index, new BasicStroke(1.6f));
            renderer.setSeriesLinesVisible(index, connectedSeries.isEmpty() || connectedSeries.equals(seriesName));
            renderer.setSeriesShapesVisible(index, !connectedSeries.equals(seriesName));
        });
        JFreeChart chart = new JFreeChart(
                title,
                JFreeChart.DEFAULT_TITLE_FONT.deriveFont(14f),
                new XYPlot(dataset, createAxis(xLabel), createAxis(yLabel), renderer),
                true);
        chart.setBackgroundPaint(Color.WHITE);
        try {
            Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
            ChartUtils.saveChartAsPNG(file.toFile(), chart, 440, 330);
        } catch (IOException exception) {
            throw new RosesException(file + ": " + RosesException.getReason(exception), exception);
        }
    }

    private static LogAxis createAxis(String label) {
        LogAxis axis = new LogAxis(label);
        axis.setTickUnit(new NumberTickUnit(1));
        axis.setNumberFormatOverride(new DecimalFormat("#,##0.###", DecimalFormatSymbols.getInstance(Locale.ROOT)));
        return axis;
    }
}
