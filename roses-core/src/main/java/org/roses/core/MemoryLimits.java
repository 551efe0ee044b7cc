package org.roses.core;

/**
 * The memory budgets of the process, in bytes. Each is a fraction of the maximum heap, with a ceiling so that a large
 * heap stays mostly unused. Items count as {@code Item.estimateBytes} does.
 */
public final class MemoryLimits {
    /** The documents that are being parsed. */
    public static final int PARSING_BYTES = computeHeapShare(3, 256);

    /** The items that are parsed and not yet committed. */
    public static final int PENDING_ITEM_BYTES = computeHeapShare(16, 16);

    /** The items that are committed and not yet in the word index. */
    public static final int UNINDEXED_ITEM_BYTES = computeHeapShare(16, 48);

    /** The recently served items, with their sanitized markup. */
    public static final int ITEM_CACHE_BYTES = computeHeapShare(32, 64);

    /** The word index of the segment that is being written. */
    public static final int OPEN_SEGMENT_BYTES = computeHeapShare(8, 128);

    /** The items in the optimizer's sample. */
    public static final int SAMPLE_BYTES = computeHeapShare(16, 32);

    /** The large items that one window of a join or {@code distinct} keeps in memory. */
    public static final int WINDOW_BYTES = computeHeapShare(32, 64);
    /** Each list of items in a preview: the results, the dropped items, the main items and the windows. */
    public static final int PREVIEW_BYTES = computeHeapShare(16, 64);

    /** The items of one feed page that is rendered in memory. A larger page is streamed. */
    public static final int BUFFERED_PAGE_BYTES = computeHeapShare(16, 32);

    /** The items that all streamed feed pages are writing. */
    public static final int STREAMED_PAGE_BYTES = computeHeapShare(8, 64);

    /** The items that a stylesheet transforms into one file. */
    public static final int STYLESHEET_INPUT_BYTES = computeHeapShare(4, 128);

    /** The response bodies that clients have not received yet. */
    public static final int UNSENT_RESPONSE_BYTES = computeHeapShare(8, 128);

    /** The request bodies that are being received or handled. */
    public static final int UPLOAD_BYTES = computeHeapShare(4, 128);

    /** The deliveries of one channel that are being prepared or wait for a response. */
    public static final int IN_FLIGHT_DELIVERY_BYTES = computeHeapShare(8, 256);

    /** The polled items that {@code roses run} keeps in memory. */
    public static final int RUN_ITEM_BYTES = computeHeapShare(3, 512);

    private MemoryLimits() {}

    private static int computeHeapShare(int divisor, int maxMegabytes) {
        return (int) Math.min(Runtime.getRuntime().maxMemory() / divisor, (long) maxMegabytes << 20);
    }
}
