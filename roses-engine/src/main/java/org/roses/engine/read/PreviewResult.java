package org.roses.engine.read;

import java.util.List;
import org.roses.evaluation.preview.Preview;

/** A preview, and its sources that have never been read and therefore contributed no items. */
public record PreviewResult(Preview preview, List<String> unreadSources) {}
