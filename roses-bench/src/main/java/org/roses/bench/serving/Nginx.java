package org.roses.bench.serving;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.roses.core.RosesException;

/** An nginx process with one worker, tuned to serve a single file. */
final class Nginx implements AutoCloseable {
    private final Process process;
    private final int port;

    Nginx(Path directory, byte[] content) throws IOException, InterruptedException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            this.port = socket.getLocalPort();
        }
        Files.write(Files.createDirectories(directory).resolve("feed"), content);
        Files.writeString(directory.resolve("nginx.conf"), """
        daemon off; master_process off; pid nginx.pid; error_log stderr;
        events { worker_connections 1024; }
        http {
          access_log off; sendfile on; tcp_nopush on; keepalive_requests 100000000; open_file_cache max=10;
          default_type application/atom+xml;
          client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
          server { listen 127.0.0.1:%d; root .; }
        }
        """.formatted(port));
        this.process = Wrk.startProcess("nginx", "-p", directory.toString(), "-c", "nginx.conf", "-e", "stderr");
        while (!Files.exists(directory.resolve("nginx.pid"))) {
            if (process.waitFor(20, TimeUnit.MILLISECONDS)) {
                throw new RosesException("nginx did not start: "
                        + new String(process.getInputStream().readAllBytes(), UTF_8));
            }
        }
    }

    String getUrl() {
        return "http://127.0.0.1:" + port + "/feed";
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
