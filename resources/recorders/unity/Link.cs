using System;
using System.Collections.Generic;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Text;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Tarinoi.PlayLogs
{
    /// <summary>The connection to a debugger on this machine. It is polled from the main thread, and never blocks.</summary>
    sealed class Link : IDisposable
    {
        const int Protocol = 1;
        const int LongestMessage = 1 << 20;
        const int DeepestMessage = 16;
        const int MostWaiting = 8 << 20;
        const int ChunkSize = 64 << 10;
        const int MostSentInAFrame = 1 << 20;
        const double SecondsBetweenTries = 1;
        const double SecondsToGreet = 5;

        enum Stage { Apart, Connecting, Greeting, Attached }

        readonly LogFile _file;
        readonly IPEndPoint _debugger;
        readonly Queue<byte[]> _waiting = new Queue<byte[]>();
        Stage _stage;
        double _deadline;
        Socket _socket;
        IAsyncResult _connecting;
        long _waitingBytes;
        bool _broken;
        // The log from before the debugger came is read from the file, so that it costs no memory.
        Stream _past;
        long _pastLeft;
        ArraySegment<byte> _sending;
        byte[] _received;
        int _receivedFrom, _receivedTo;

        public Link(LogFile file, int port)
        {
            (_file, _debugger) = (file, new IPEndPoint(IPAddress.Loopback, port));
            file.Written += Enqueue;
        }

        /// <summary>A debugger that was attached has left. Only <see cref="Poll"/> raises this.</summary>
        public event Action Left;

        public void Send(JObject message) => Enqueue(LogFile.ToLine(message));

        public void Poll()
        {
            if (_stage == Stage.Apart && _file.Seconds < _deadline) return;
            try
            {
                if (_stage == Stage.Apart) Connect();
                if (_stage == Stage.Connecting && _connecting.IsCompleted) Greet();
                if (_stage == Stage.Greeting && Read() is JObject first) Welcome(first);
                if (_stage != Stage.Attached && _file.Seconds > _deadline) _broken = true;
                Flush();
            }
            catch (Exception error) when (error is SocketException || error is IOException)
            {
                _broken = true;
            }
            if (!_broken) return;
            var wasAttached = _stage == Stage.Attached;
            Dispose();
            if (wasAttached) Left?.Invoke();
        }

        /// <summary>The next command, if one has come whole. The rest wait in the socket, so no queue grows here.</summary>
        public JObject Receive() => _stage == Stage.Attached ? Read() : null;

        /// <summary>Hangs up at the next poll.</summary>
        public void Break() => _broken = true;

        public void Flush()
        {
            for (var sent = 0; _stage >= Stage.Greeting && !_broken && sent < MostSentInAFrame;)
            {
                if (_sending.Count == 0 && !TakeNextToSend()) return;
                var count = _socket.Send(_sending.Array, _sending.Offset, _sending.Count, SocketFlags.None, out var status);
                if (status != SocketError.Success && status != SocketError.WouldBlock) _broken = true;
                if (count <= 0) return;
                _sending = new ArraySegment<byte>(_sending.Array, _sending.Offset + count, _sending.Count - count);
                sent += count;
            }
        }

        public void Dispose()
        {
            _socket?.Close();
            _past?.Dispose();
            _waiting.Clear();
            (_socket, _past, _received, _sending) = (null, null, null, default);
            (_waitingBytes, _pastLeft, _receivedFrom, _receivedTo) = (0, 0, 0, 0);
            (_stage, _broken, _deadline) = (Stage.Apart, false, _file.Seconds + SecondsBetweenTries);
        }

        void Connect()
        {
            (_stage, _deadline) = (Stage.Connecting, _file.Seconds + SecondsToGreet);
            _socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
            _connecting = _socket.BeginConnect(_debugger, null, null);
        }

        void Greet()
        {
            _socket.EndConnect(_connecting);
            _socket.Blocking = false;
            (_stage, _deadline) = (Stage.Greeting, _file.Seconds + SecondsToGreet);
            _received = new byte[ChunkSize];
            _sending = new ArraySegment<byte>(LogFile.ToLine(new JObject { ["kind"] = "hello", ["protocol"] = Protocol }));
        }

        void Welcome(JObject first)
        {
            _broken = !JToken.DeepEquals(first["kind"], "welcome") || !JToken.DeepEquals(first["protocol"], Protocol);
            if (_broken) return;
            (_past, _pastLeft, _stage) = (_file.OpenToRead(), _file.Length, Stage.Attached);
            Send(new JObject { ["kind"] = "caught_up" });
        }

        void Enqueue(byte[] line)
        {
            if (_stage != Stage.Attached || _broken) return;
            _waiting.Enqueue(line);
            _waitingBytes += line.Length;
            _broken = _waitingBytes > MostWaiting;
        }

        bool TakeNextToSend()
        {
            if (_pastLeft > 0)
            {
                var chunk = new byte[Math.Min(ChunkSize, _pastLeft)];
                var count = _past.Read(chunk, 0, chunk.Length);
                _broken = count == 0;
                _pastLeft -= count;
                _sending = new ArraySegment<byte>(chunk, 0, count);
            }
            else if (_waiting.Count > 0)
            {
                _sending = new ArraySegment<byte>(_waiting.Dequeue());
                _waitingBytes -= _sending.Count;
            }
            return _sending.Count > 0;
        }

        JObject Read()
        {
            while (!_broken)
            {
                var end = Array.IndexOf(_received, (byte)'\n', _receivedFrom, _receivedTo - _receivedFrom);
                if (end >= 0)
                {
                    var message = Parse(Encoding.UTF8.GetString(_received, _receivedFrom, end - _receivedFrom));
                    _receivedFrom = end + 1;
                    _broken = message == null;
                    return message;
                }
                if (!ReceiveMore()) break;
            }
            return null;
        }

        bool ReceiveMore()
        {
            var kept = _receivedTo - _receivedFrom;
            _broken = kept > LongestMessage;
            if (_broken || !_socket.Poll(0, SelectMode.SelectRead)) return false;
            if (kept == _received.Length) Array.Resize(ref _received, Math.Min(2 * kept, LongestMessage + 1));
            Buffer.BlockCopy(_received, _receivedFrom, _received, 0, kept);
            var count = _socket.Receive(_received, kept, _received.Length - kept, SocketFlags.None, out var status);
            (_receivedFrom, _receivedTo) = (0, kept + Math.Max(count, 0));
            _broken = count <= 0 && status != SocketError.WouldBlock;
            return count > 0;
        }

        static JObject Parse(string line)
        {
            // Text that looks like a date stays text.
            var reader = new JsonTextReader(new StringReader(line)) { DateParseHandling = DateParseHandling.None, MaxDepth = DeepestMessage };
            try
            {
                var message = JObject.Load(reader);
                return reader.Read() ? null : message;
            }
            catch (JsonException)
            {
                return null;
            }
        }
    }
}
