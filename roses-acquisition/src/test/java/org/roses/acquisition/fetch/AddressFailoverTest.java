package org.roses.acquisition.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import io.netty.resolver.ResolvedAddressTypes;
import io.netty.resolver.dns.DnsAddressResolverGroup;
import io.netty.resolver.dns.SingletonDnsServerAddressStreamProvider;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.web.WebClient;

/** The test binds its DNS server and every address that the server returns. Only Linux has all of 127.0.0.0/8. */
@EnabledOnOs(OS.LINUX)
class AddressFailoverTest {
    private final List<AutoCloseable> resources = new ArrayList<>();
    private final AtomicInteger requestCount = new AtomicInteger();

    @AfterEach
    void closeResources() throws Exception {
        for (AutoCloseable resource : resources.reversed()) {
            resource.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "::1"})
    void triesNextAddressAfterRefusedAndDroppedConnection(String workingAddress) throws IOException {
        assumeTrue(NetworkInterface.getByInetAddress(InetAddress.ofLiteral(workingAddress)) != null);
        int port = startServer(workingAddress);
        register(new Socket()).bind(new InetSocketAddress("127.0.0.2", port));
        dropConnections(new InetSocketAddress("127.0.0.3", port));
        assertThat(sendRequest(port, true, "127.0.0.3", "127.0.0.2", workingAddress))
                .isEqualTo(204);
    }

    @Test
    void checksEveryAddressAgainstAddressPolicy() throws IOException {
        int port = startServer("127.0.0.1");
        register(new Socket()).bind(new InetSocketAddress("127.0.0.2", port));
        assertThatThrownBy(() -> sendRequest(port, false, "127.0.0.2", "127.0.0.1"))
                .hasMessageContaining("private address");
        assertThat(requestCount).hasValue(0);
    }

    private <T extends AutoCloseable> T register(T resource) {
        resources.add(resource);
        return resource;
    }

    private int startServer(String address) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(address, 0), 0, "/", exchange -> {
            requestCount.incrementAndGet();
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        server.start();
        resources.add(() -> server.stop(0));
        return server.getAddress().getPort();
    }

    /** A listener whose accept queue is full drops further connection attempts. */
    private void dropConnections(InetSocketAddress address) throws IOException {
        register(new ServerSocket()).bind(address, 1);
        for (int attempt = 0; attempt < 10; attempt++) {
            try {
                register(new Socket()).connect(address, 200);
            } catch (SocketTimeoutException _) {
                return;
            }
        }
        throw new AssertionError("the accept queue did not fill up");
    }

    private int sendRequest(int port, boolean allowPrivateAddress, String... addresses) throws IOException {
        DatagramSocket dnsServer = register(new DatagramSocket(0, InetAddress.getLoopbackAddress()));
        Thread.startVirtualThread(() -> answerQueries(dnsServer, addresses));
        Settings settings = Settings.defaults().with(Setting.FETCH_TIMEOUT, "6 seconds");
        var nameServers =
                new SingletonDnsServerAddressStreamProvider((InetSocketAddress) dnsServer.getLocalSocketAddress());
        HttpConnectionFactory factory = register(new HttpConnectionFactory(
                settings,
                Map.of(),
                List.of(),
                dns -> dns.resolvedAddressTypes(ResolvedAddressTypes.IPV4_PREFERRED)
                        .searchDomains(List.of())
                        .dnsAddressResolverGroupProvider(
                                builder -> new DnsAddressResolverGroup(builder.nameServerProvider(nameServers)))));
        Location.Remote url =
                Location.Remote.parse("http://my_feeds.invalid:" + port).orElseThrow();
        return new OutboundHttpClient(factory, Duration.ofSeconds(20), Clock.systemUTC())
                .sendRequest(new WebClient.ClientRequest(url, allowPrivateAddress, Map.of(), Optional.empty()))
                .join()
                .status();
    }

    /** Answers each A or AAAA query with the {@code addresses} of that family (RFC 1035, section 4.1). */
    private static void answerQueries(DatagramSocket socket, String... addresses) {
        try {
            while (true) {
                ByteBuffer message = ByteBuffer.allocate(512);
                DatagramPacket packet = new DatagramPacket(message.array(), message.capacity());
                socket.receive(packet);
                int nameEnd = 12;
                while (message.get(nameEnd) != 0) {
                    nameEnd++;
                }
                short type = message.getShort(nameEnd + 1);
                List<byte[]> answers = Stream.of(addresses)
                        .map(address -> InetAddress.ofLiteral(address).getAddress())
                        .filter(address -> address.length == (type == 1 ? 4 : 16))
                        .toList();
                message.putShort(2, (short) 0x8180)
                        .putShort(6, (short) answers.size())
                        .putInt(8, 0);
                message.position(nameEnd + 5);
                for (byte[] address : answers) {
                    message.putShort((short) 0xC00C)
                            .putShort(type)
                            .putShort((short) 1)
                            .putInt(60);
                    message.putShort((short) address.length).put(address);
                }
                packet.setLength(message.position());
                socket.send(packet);
            }
        } catch (IOException _) {
            // The test has closed the socket.
        }
    }
}
