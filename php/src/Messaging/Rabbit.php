<?php

declare(strict_types=1);

namespace Preheat\Messaging;

use Closure;
use ErrorException;
use PhpAmqpLib\Channel\AMQPChannel;
use PhpAmqpLib\Connection\AbstractConnection;
use PhpAmqpLib\Connection\AMQPConnectionConfig;
use PhpAmqpLib\Connection\AMQPConnectionFactory;
use PhpAmqpLib\Exception\AMQPExceptionInterface;
use PhpAmqpLib\Exception\AMQPRuntimeException;
use PhpAmqpLib\Message\AMQPMessage;
use PhpAmqpLib\Wire\AMQPTable;
use Preheat\ConnectionException;
use Preheat\PreheatException;
use SensitiveParameterValue;
use ValueError;

/**
 * One channel on a connection to RabbitMQ, made when it is needed and dropped after any error.
 *
 * @internal
 */
final class Rabbit
{
    private const TIMEOUT = 10.0;
    private const LONGEST_HEARTBEAT = 65_535;

    private readonly string $server;
    // php-amqplib's objects hold the password, so they are wrapped to keep it out of dumps.
    private readonly SensitiveParameterValue $address;
    private ?SensitiveParameterValue $channel = null;

    /**
     * @param float $heartbeat RabbitMQ drops a connection that is silent for two or three of these.
     * @param ?Closure(AMQPChannel): void $setUp Runs on each new connection.
     */
    public function __construct(
        #[\SensitiveParameter]
        string $url,
        private readonly float $heartbeat = 60,
        private readonly ?Closure $setUp = null,
    ) {
        $parts = parse_url($url) ?: [];
        parse_str($parts['query'] ?? '', $options);
        $isAmqp = in_array($parts['scheme'] ?? '', ['amqp', 'amqps'], true) && isset($parts['host']);
        // An unescaped password ends up in other parts, which messages show.
        $isUnescaped = isset($parts['fragment']) || str_contains(($parts['path'] ?? '') . ($parts['query'] ?? ''), '@');
        if (!$isAmqp || $isUnescaped) {
            throw new ValueError(
                'a RabbitMQ address is amqp[s]://[user:password@]host[:port][/vhost], percent-encoded',
            );
        }
        $timeout = filter_var($options['timeout'] ?? self::TIMEOUT, FILTER_VALIDATE_FLOAT);
        if (!($timeout > 0) || array_diff(array_keys($options), ['timeout']) !== []) {
            throw new ValueError("a RabbitMQ address's only option is timeout, a number of seconds above 0");
        }
        $parts += ['port' => $parts['scheme'] === 'amqps' ? 5671 : 5672, 'user' => 'guest', 'pass' => 'guest'];
        $this->server = "{$parts['host']}:{$parts['port']}";
        $this->address = new SensitiveParameterValue(['timeout' => $timeout] + $parts);
    }

    /** RabbitMQ allows 255 bytes, and some go to the names that are made from this one. */
    public static function checkName(string $queue): string
    {
        if ($queue === '' || strlen($queue) > 230 || preg_match('//u', $queue) !== 1) {
            throw new ValueError("a RabbitMQ queue's name must be UTF-8, and neither empty nor over 230 bytes");
        }
        return $queue;
    }

    /** Declares a durable queue, and returns how many messages wait in it. */
    public static function declare(AMQPChannel $channel, string $queue, array $arguments = []): int
    {
        return $channel->queue_declare($queue, false, true, false, false, false, new AMQPTable($arguments))[1];
    }

    /** A channel loses its connection only when it is closed. */
    public static function connectionOf(AMQPChannel $channel): AbstractConnection
    {
        /** @var AbstractConnection */
        return $channel->getConnection();
    }

    /**
     * @template T
     * @param Closure(AMQPChannel): T $work
     * @return T
     */
    public function run(Closure $work): mixed
    {
        try {
            return $work($this->channel() ?? $this->connect());
        } catch (AMQPExceptionInterface|ErrorException $error) {
            /** @var \Exception $error */
            $this->close();
            // Not chained, since its trace holds the password.
            throw new ConnectionException("RabbitMQ at {$this->server}: {$error->getMessage()}");
        }
    }

    /**
     * Returns once RabbitMQ has stored them all.
     *
     * @param list<string> $messages
     */
    public function publish(string $queue, array $messages, array $properties = []): void
    {
        $properties += ['delivery_mode' => AMQPMessage::DELIVERY_MODE_PERSISTENT];
        $this->run(function (AMQPChannel $channel) use ($queue, $messages, $properties): void {
            foreach ($messages as $message) {
                $channel->basic_publish(new AMQPMessage($message, $properties), '', $queue, true);
            }
            $channel->wait_for_pending_acks_returns($this->address->getValue()['timeout']);
        });
    }

    /** Closes a connection that RabbitMQ may have dropped for missed heartbeats, so that the next call does not fail. */
    public function closeIfSilent(): void
    {
        $lastActivity = $this->channel()?->getConnection()?->getLastActivity();
        if ($lastActivity !== null && (microtime(true) - $lastActivity) > (1.5 * ceil($this->heartbeat))) {
            $this->close();
        }
    }

    /** RabbitMQ then delivers again what was not acknowledged. */
    public function close(): void
    {
        [$connection, $this->channel] = [$this->channel()?->getConnection(), null];
        try {
            $connection?->close();
        } catch (AMQPExceptionInterface|ErrorException) {
            $connection?->getIO()->close();
        }
    }

    private function channel(): ?AMQPChannel
    {
        return $this->channel?->getValue();
    }

    private function connect(): AMQPChannel
    {
        if (!class_exists(AMQPConnectionFactory::class)) {
            throw new PreheatException('RabbitMQ needs the package php-amqplib/php-amqplib, 3.5 or later');
        }
        $connection = AMQPConnectionFactory::create($this->settings());
        // Its destructor would close the connection of the parent of a fork.
        $connection->set_close_on_destruct(false);
        $channel = $connection->channel();
        $this->channel = new SensitiveParameterValue($channel);
        $refuse = static fn(): never => throw new AMQPRuntimeException('it did not store a message');
        $channel->set_nack_handler($refuse);
        $channel->set_return_listener($refuse);
        $channel->confirm_select();
        $this->setUp === null || ($this->setUp)($channel);
        return $channel;
    }

    private function settings(): AMQPConnectionConfig
    {
        $address = $this->address->getValue();
        $settings = new AMQPConnectionConfig();
        $settings->setHost($address['host']);
        $settings->setPort($address['port']);
        $settings->setUser(rawurldecode($address['user']));
        $settings->setPassword(rawurldecode($address['pass']));
        $settings->setVhost(rawurldecode(substr($address['path'] ?? '', 1)) ?: '/');
        $settings->setConnectionTimeout($address['timeout']);
        $settings->setReadTimeout($address['timeout']);
        $settings->setWriteTimeout($address['timeout']);
        $settings->setChannelRPCTimeout($address['timeout']);
        $settings->setHeartbeat((int) min(ceil($this->heartbeat), self::LONGEST_HEARTBEAT));
        if ($address['scheme'] === 'amqps') {
            $settings->setIsSecure(true);
            // php-amqplib 3.5 would otherwise connect in the clear.
            $settings->setNetworkProtocol('tls');
            $settings->setSslVerify(true);
            $settings->setSslVerifyName(true);
        }
        return $settings;
    }
}
