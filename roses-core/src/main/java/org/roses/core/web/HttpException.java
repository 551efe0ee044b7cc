package org.roses.core.web;

/** Aborts request handling with an error response. */
public final class HttpException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Response response;

    public HttpException(Response response) {
        super(null, null, false, false);
        this.response = response;
    }

    public HttpException(int status, String message) {
        this(Response.error(status, message));
    }

    public Response getResponse() {
        return response;
    }
}
