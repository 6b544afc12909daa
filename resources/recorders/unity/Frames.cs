using System;
using UnityEngine;

namespace Tarinoi.PlayLogs
{
    /// <summary>Calls back once a frame, on the main thread, in every scene.</summary>
    sealed class Frames : MonoBehaviour
    {
        Action _onFrame;

        public static Frames Calling(Action onFrame)
        {
            var host = new GameObject("Tarinoi play log") { hideFlags = HideFlags.HideInHierarchy };
            DontDestroyOnLoad(host);
            var frames = host.AddComponent<Frames>();
            frames._onFrame = onFrame;
            return frames;
        }

        public void Stop() => Destroy(gameObject);

        void Update() => _onFrame?.Invoke();
    }
}
