using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Text;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;
using UnityEngine;

namespace Tarinoi.PlayLogs
{
    /// <summary>A file of records, each timed and flushed as it is written.</summary>
    sealed class LogFile : IDisposable
    {
        readonly FileStream _stream;
        readonly Stopwatch _clock = Stopwatch.StartNew();

        public LogFile(string path)
        {
            var name = DateTime.Now.ToString("yyyy-MM-dd HH.mm.ss.fff", CultureInfo.InvariantCulture) + ".playlog";
            FullPath = Path.GetFullPath(path ?? Path.Combine(Application.persistentDataPath, "playlogs", name));
            Directory.CreateDirectory(Path.GetDirectoryName(FullPath));
            _stream = new FileStream(FullPath, FileMode.CreateNew, FileAccess.Write, FileShare.Read);
        }

        public event Action<byte[]> Written;

        public string FullPath { get; }
        public long Length { get; private set; }
        public double Seconds => _clock.ElapsedMilliseconds / 1000.0;

        public static byte[] ToLine(JObject record) => Encoding.UTF8.GetBytes(record.ToString(Formatting.None) + "\n");

        public void Write(JObject record)
        {
            if (Length > 0) record["t"] = Seconds;
            var line = ToLine(record);
            _stream.Write(line, 0, line.Length);
            _stream.Flush();
            Length += line.Length;
            Written?.Invoke(line);
        }

        public Stream OpenToRead() => new FileStream(FullPath, FileMode.Open, FileAccess.Read, FileShare.ReadWrite);

        public void Dispose()
        {
            try
            {
                _stream.Dispose();
            }
            catch (IOException)
            {
                // Only a write that has already failed, and been reported, can fail here.
            }
        }
    }
}
