using System;
using System.Collections.Generic;
using System.Reflection;

namespace Tarinoi.PlayLogs
{
    /// <summary>Every use of the runtime's private members. Each is null in a plugin that lacks it.</summary>
    static class Internals
    {
        static readonly FieldInfo StartField = Field("_sessionStartCardId");
        static readonly FieldInfo SeenField = Field("_sessionVisitedChoices");
        static readonly FieldInfo EnteredField = Field("_visited");

        public static string StartCard(this TarinoiRuntime runtime) => StartField?.GetValue(runtime) as string;

        /// <summary>This visit's seen set.</summary>
        public static ICollection<string> Seen(this TarinoiRuntime runtime) =>
            SeenField?.GetValue(runtime) as ICollection<string>;

        /// <summary>The cards entered since the last line, menu, start or abort.</summary>
        public static ICollection<string> Entered(this TarinoiRuntime runtime) =>
            EnteredField?.GetValue(runtime) as ICollection<string>;

        /// <summary>Puts an event's latest handler first, ahead of any of the game's that moves play on at once.</summary>
        public static void CallLatestFirst(this TarinoiRuntime runtime, string eventName)
        {
            var field = Field(eventName);
            if (!(field?.GetValue(runtime) is Delegate all)) return;
            var handlers = all.GetInvocationList();
            var latest = handlers[handlers.Length - 1];
            field.SetValue(runtime, Delegate.Combine(latest, Delegate.Remove(all, latest)));
        }

        static FieldInfo Field(string name) =>
            typeof(TarinoiRuntime).GetField(name, BindingFlags.Instance | BindingFlags.NonPublic);
    }
}
