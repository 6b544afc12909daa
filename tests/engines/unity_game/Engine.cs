// As much of UnityEngine as the add-on uses: a console, and a main thread that runs frames.

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Reflection;
using System.Threading;

namespace UnityEngine
{
    public enum LogType { Error, Assert, Warning, Log, Exception }

    public enum HideFlags { None, HideInHierarchy }

    public static class Application
    {
        public delegate void LogCallback(string condition, string stackTrace, LogType type);

        public static event LogCallback logMessageReceived;
        public static event Action quitting;
        public static string persistentDataPath => Environment.CurrentDirectory;
        public static string productName => "Test game";
        public static string unityVersion => "stand-in";
        public static string version => "1.2.3";
        public static bool isPlaying => true;
        public static bool runInBackground { get; set; }

        public static void Quit() => quitting?.Invoke();

        internal static void Log(string message, string trace, LogType type) => logMessageReceived?.Invoke(message, trace, type);
    }

    public static class Debug
    {
        public static bool isDebugBuild { get; internal set; }

        public static void Log(object message) => Application.Log(message.ToString(), "", LogType.Log);
        public static void LogWarning(object message) => Application.Log(message.ToString(), "", LogType.Warning);
        public static void LogError(object message) => Application.Log(message.ToString(), "", LogType.Error);

        public static void LogException(Exception error) =>
            Application.Log(error.GetType().Name + ": " + error.Message, error.StackTrace, LogType.Exception);
    }

    public class Object
    {
        public HideFlags hideFlags { get; set; }

        public static void DontDestroyOnLoad(Object target) { }
        public static void Destroy(Object target) => MainThread.Scripts.RemoveAll(each => each.gameObject == target);
    }

    public class MonoBehaviour : Object
    {
        public GameObject gameObject { get; internal set; }
    }

    public sealed class GameObject : Object
    {
        public GameObject(string name) { }

        public T AddComponent<T>() where T : MonoBehaviour, new()
        {
            var script = new T { gameObject = this };
            MainThread.Scripts.Add(script);
            return script;
        }
    }

    sealed class MainThread : SynchronizationContext
    {
        public static readonly List<MonoBehaviour> Scripts = new List<MonoBehaviour>();

        readonly ConcurrentQueue<Action> _posted = new ConcurrentQueue<Action>();

        public override void Post(SendOrPostCallback callback, object state) => _posted.Enqueue(() => callback(state));

        public void RunFrame()
        {
            foreach (var script in Scripts.ToArray())
                script.GetType().GetMethod("Update", BindingFlags.Instance | BindingFlags.NonPublic).Invoke(script, null);
            for (var count = _posted.Count; count > 0 && _posted.TryDequeue(out var work); count--)
            {
                try
                {
                    work();
                }
                catch (Exception error)
                {
                    Debug.LogException(error);
                }
            }
        }
    }
}
