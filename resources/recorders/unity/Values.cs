using System;
using System.Globalization;
using System.Text.RegularExpressions;
using Newtonsoft.Json.Linq;

namespace Tarinoi.PlayLogs
{
    /// <summary>What the game holds and throws, as a log spells it.</summary>
    static class Values
    {
        const int LongestText = 4000;
        // As Unity, Mono and .NET each write a frame of a trace.
        static readonly Regex Place = new Regex(@"(?:\(at | in )([^\n<]+?\.cs):(?:line )?(\d+)");

        public static JValue ToJson(object value)
        {
            if (value is JValue json) value = json.Value;
            if (value == null) return JValue.CreateNull();
            if (value is bool flag) return new JValue(flag);
            var type = Convert.GetTypeCode(value);
            if (value is Enum || type < TypeCode.SByte || type > TypeCode.Decimal) return new JValue(value.ToString());
            var number = Convert.ToDouble(value, CultureInfo.InvariantCulture);
            if (double.IsNaN(number) || double.IsInfinity(number)) return JValue.CreateNull();
            return number == Math.Floor(number) && Math.Abs(number) < 1e15 ? new JValue((long)number) : new JValue(number);
        }

        public static string Describe(Exception error) => error.GetType().Name + ": " + error.Message;

        public static JObject ExceptionRecord(string message, string trace, string function)
        {
            var record = new JObject { ["kind"] = "exception", ["message"] = Shortened(message) };
            if (function != null) record["function"] = function;
            if (string.IsNullOrEmpty(trace)) return record;
            trace = Shortened(trace);
            var place = Place.Match(trace);
            if (place.Success) record["where"] = place.Groups[1].Value + ":" + place.Groups[2].Value;
            record["trace"] = trace;
            return record;
        }

        public static string Shortened(string text) => text.Length > LongestText ? text.Substring(0, LongestText) : text;
    }
}
