package org.roses.evaluation.filter;

/** The number of items that a filter tree has processed, and their total cost. */
public record TreeStatistics(long itemCount, double cost) {}
