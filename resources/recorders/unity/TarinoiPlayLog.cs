// Records a Unity game's Tarinoi dialogue as a play log, and lets Tarinoi Debugger follow and steer it as it runs.
//
// Put this folder under Assets/, in place of any older TarinoiPlayLog.cs. Once HistoryStore is set:
//
//     var playLog = TarinoiPlayLog.Attach(TarinoiRuntime.Instance);
//
// That does nothing in a release build. To write a log in any build, with no debugger, call Record in its place.
// If your game answers PinChoiceNeeded, call playLog.PickingPin(pin) just before SelectPinAsync(pin).
// Logs go to Application.persistentDataPath/playlogs.

using System;
using Tarinoi.PlayLogs;
using UnityEngine;

namespace Tarinoi
{
    /// <summary>A play log being written. If it fails, it warns once and stops, and the game runs on.</summary>
    public sealed class TarinoiPlayLog : IDisposable
    {
        public const int DefaultPort = 47163;

        LogFile _file;
        Recorder _recorder;
        Remote _remote;
        Frames _frames;

        TarinoiPlayLog() { }

        /// <summary>The file being written, or null if there is none.</summary>
        public string FilePath => _file?.FullPath;

        /// <summary>Starts a log. <paramref name="path"/> must not exist yet; by default it is named by the time.</summary>
        public static TarinoiPlayLog Record(TarinoiRuntime runtime, string path = null) => Open(runtime, path, null);

        /// <summary>
        /// In the editor or a development build, starts a log and connects whenever a debugger listens on this
        /// machine. In a release build, does nothing.
        /// </summary>
        public static TarinoiPlayLog Attach(TarinoiRuntime runtime, int port = DefaultPort, string path = null) =>
            Debug.isDebugBuild ? Open(runtime, path, port) : new TarinoiPlayLog();

        /// <summary>Call this just before SelectPinAsync, for which the runtime has no event.</summary>
        public void PickingPin(string pin) => _recorder?.OnPickingPin(pin);

        /// <summary>Closes the log and gives the runtime the game's own bindings back. Quitting does this too.</summary>
        public void Dispose()
        {
            var (recorder, remote, frames) = (_recorder, _remote, _frames);
            (_recorder, _remote, _frames) = (null, null, null);
            Application.quitting -= Dispose;
            if (frames != null) frames.Stop();
            recorder?.Stop();
            _file?.Dispose();
            remote?.Dispose();
        }

        static TarinoiPlayLog Open(TarinoiRuntime runtime, string path, int? port)
        {
            var log = new TarinoiPlayLog();
            try
            {
                log._file = new LogFile(path);
                log._recorder = new Recorder(runtime, log._file, log.GiveUp);
                log._recorder.Start();
                if (port.HasValue) log._remote = new Remote(runtime, log._recorder, log._file, port.Value);
                if (Application.isPlaying) log._frames = Frames.Calling(log.OnFrame);
                Application.quitting += log.Dispose;
            }
            catch (Exception error)
            {
                log.GiveUp(error);
            }
            return log;
        }

        void OnFrame()
        {
            try
            {
                _recorder?.OnFrame();
                _remote?.OnFrame();
            }
            catch (Exception error)
            {
                GiveUp(error);
            }
        }

        void GiveUp(Exception error)
        {
            Debug.LogWarning("The play log is no longer being recorded: " + error.Message);
            Dispose();
        }
    }
}
