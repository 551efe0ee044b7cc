package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** An SMTP server on loopback that records each message, and replies to it with a function of its text. */
final class FakeSmtpServer implements AutoCloseable {
    final List<String> messages = new CopyOnWriteArrayList<>();
    private final ServerSocket serverSocket = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());

    FakeSmtpServer(UnaryOperator<String> replyFunction) throws IOException {
        ServerSocket listener = serverSocket;
        List<String> received = messages;
        Thread.ofVirtual().start(() -> {
            while (!listener.isClosed()) {
                try (Socket socket = listener.accept()) {
                    handleSession(socket, received, replyFunction);
                } catch (IOException _) {
                    // The client has disconnected, or the server is closed.
                }
            }
        });
    }

    int getPort() {
        return serverSocket.getLocalPort();
    }

    private static void handleSession(Socket socket, List<String> received, UnaryOperator<String> replyFunction)
            throws IOException {
        BufferedReader reader = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        sendReply(socket, "220 ready");
        for (String command = reader.readLine(); command != null; command = reader.readLine()) {
            if (command.equals("DATA")) {
                sendReply(socket, "354 continue");
                String data =
                        reader.lines().takeWhile(line -> !line.equals(".")).collect(Collectors.joining("\n"));
                received.add(data);
                sendReply(socket, replyFunction.apply(data));
            } else {
                sendReply(socket, "250 OK");
            }
        }
    }

    private static void sendReply(Socket socket, String reply) throws IOException {
        socket.getOutputStream().write((reply + "\r\n").getBytes(UTF_8));
    }

    @Override
    public void close() throws IOException {
        serverSocket.close();
    }
}
